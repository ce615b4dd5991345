# Frozen: this must always make the same entries.
benchmark: lab
tasks: workflows-4
only: [iris]
runs: 2
settings: {budget: 4, seed: 3}
matrix:
  agent: [ridge-main, ridge-pair, ridge-random, gp-grid, gp-effect, {agent: gp-bayes, equivalences: true}]
