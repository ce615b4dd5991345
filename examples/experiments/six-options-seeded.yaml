# As six-options.yaml, for the agents that draw random numbers.
benchmark: workflows-6
tasks: workflows-6
runs: 2
matrix:
  agent: [ridge-random, gp-bayes]
  knowledge:
    - {budget: 8, equivalences: true}
    - {budget: 20, equivalences: true}
    - {budget: 20, equivalences: false}
    - {budget: 32, equivalences: true}
