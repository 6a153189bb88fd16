# Cross any parameters of any learners. One parameter gives lines with bands, and two a heat map.
# A value may also be text, null, or the import path of a hook.

study: sweep
analyses: [sweep]
datasets: [sklearn-wine, rule-tic-tac-toe]
gp: {generations: 200}
sweep:
  learners: [standard GP, lazy GP]
  parameters:
    mutation_probability: [0.05, 0.3, 0.9]
    tournament_size: [2, 5]
