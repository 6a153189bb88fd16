# The 2013 experiment on problems small enough for all four mutations, SGMP included, to finish.

study: four-mutations
analyses: [search]
semantic:
  sizes: [4, 6, 8]
  mutations: [ifbm, msbm, fbm, sgmp]
  instances: 200
