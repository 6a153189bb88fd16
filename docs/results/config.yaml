study: paper
seed: 0
analyses:
- operators
- search
- cost
- lazy
- theory
- sensitivity
- anatomy
- hardness
- generalisation
- scaling
- comparison
- ablation
notebooks: []
datasets:
- autos
- balance-scale
- breast-cancer
- breast-w
- car
- credit-a
- diabetes
- heart-c
- iris
- vehicle
folds: 5
repeats: 10
sweep_repeats: 2
job_seconds: 30.0
gp:
  population_size: 150
  generations: 2000
  tournament_size: 2
  node_penalty: 0.02
  elite_size: 1
  crossover_probability: 1.0
  mutation_probability: 0.1
learners:
  Pareto:
    class: treevo.ParetoTreeClassifier
    parameters: {}
    tune: {}
    raw: false
  standard GP:
    class: treevo.GPTreeClassifier
    parameters: {}
    tune: {}
    raw: false
  lazy GP:
    class: treevo.GPTreeClassifier
    parameters:
      evaluation: lazy
      lazy_instances: 10
    tune: {}
    raw: false
  semantic GP:
    class: treevo.SemanticTreeClassifier
    parameters: {}
    tune: {}
    raw: false
  CART:
    class: sklearn.tree.DecisionTreeClassifier
    parameters: {}
    tune: {}
    raw: false
  pruned CART:
    class: sklearn.tree.DecisionTreeClassifier
    parameters: {}
    tune:
      ccp_alpha:
      - 0.05
      - 0.02
      - 0.01
      - 0.005
      - 0.002
      - 0.001
      - 0.0
    raw: false
  random forest:
    class: sklearn.ensemble.RandomForestClassifier
    parameters:
      n_estimators: 100
    tune: {}
    raw: false
semantic:
  sizes:
  - 9
  - 18
  - 27
  - 36
  instances: 100
  mutations:
  - ifbm
  - msbm
  max_generations: 1000000
  alphabet: 3
  classes: 3
  block_variables: null
  accept_ties: false
cost:
  dataset: car
  runs: 100
  weight_generations:
  - 2500
  - 5000
lazy:
  instances:
  - 2
  - 5
  - 10
  timed_repeats: 2
theory:
  instances: 400
  sgmp_sizes:
  - 3
  - 4
  - 5
  - 6
  - 7
  - 8
  - 9
  block_variables:
  - 3
  - 4
  - 5
  - 6
  - 7
  - 8
  - 9
  caps:
  - 100000
  - 1000000
  cap_instances: 1000
sensitivity:
  tournament_sizes:
  - 2
  - 5
  - 10
  node_penalties:
  - 0.02
  - 0.005
  - 0.002
  - 0.0
  readings:
    penalty on leaves only:
      penalty_counts: leaves
    shallower first trees:
      initial_depth: 2
    first trees start with a split:
      initial_root: split
    deeper trees:
      initial_depth: 6
      max_depth: 12
    one offspring a crossover:
      offspring: 1
    weight step of 1 / sample size:
      weight_step: sample
    more growth on ties:
      tie_rounds: 10
    one sample a generation:
      lazy_sample: generation
    elite scored on all rows:
      lazy_elite: rescored
    final tree not rescored:
      lazy_final: elite
hardness:
  instances: 200
  repeats: 10
generalisation:
  variables: 8
  depths:
  - 1
  - 2
  - 3
  - 4
  training_rows:
  - 16
  - 32
  - 64
  - 128
  repeats: 30
scaling:
  rows:
  - 100
  - 1000
  - 10000
  - 100000
  - 1000000
  columns: 20
  repeats: 3
