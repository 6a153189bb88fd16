study: smoke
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
datasets:
- iris
- breast-cancer
- heart-c
folds: 3
repeats: 2
sweep_repeats: 1
job_seconds: 30.0
gp:
  population_size: 40
  generations: 60
  tournament_size: 2
  node_penalty: 0.02
  elite_size: 1
  crossover_probability: 1.0
  mutation_probability: 0.1
semantic:
  sizes:
  - 6
  - 9
  - 12
  instances: 20
  mutations:
  - ifbm
  - msbm
  max_generations: 100000
  alphabet: 3
  classes: 3
  block_variables: null
  accept_ties: false
learners:
  Pareto:
    class: treevo.ParetoTreeClassifier
    parameters:
      effort: 0.1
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
    parameters:
      max_generations: 20000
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
      n_estimators: 20
    tune: {}
    raw: false
cost:
  dataset: car
  runs: 3
  weight_generations:
  - 100
  - 200
lazy:
  instances:
  - 2
  - 5
  - 10
  timed_repeats: 1
theory:
  instances: 30
  sgmp_sizes:
  - 3
  - 4
  - 5
  block_variables:
  - 3
  - 4
  - 5
  caps:
  - 10000
  - 100000
  cap_instances: 30
sensitivity:
  tournament_sizes:
  - 2
  - 5
  node_penalties:
  - 0.02
  - 0.002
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
  instances: 20
  repeats: 3
generalisation:
  variables: 6
  depths:
  - 1
  - 3
  training_rows:
  - 16
  - 32
  repeats: 4
scaling:
  rows:
  - 100
  - 1000
  - 10000
  columns: 20
  repeats: 1
