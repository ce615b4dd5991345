# The numerical agents that draw random numbers. Each run has another seed.
benchmark: workflows-4
tasks: workflows-4
runs: 3
matrix:
  agent: [ridge-random, gp-bayes]
  budget: [4, 8, 12]
