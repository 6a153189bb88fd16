# What if the 2017 paper had used larger tournaments, and charged less for each node?

study: stronger-selection
analyses: [lazy]
repeats: 3
gp: {tournament_size: 5, node_penalty: 0.002}
lazy: {instances: [10, 50], timed_repeats: 1}
