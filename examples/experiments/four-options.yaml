# The numerical agents that draw no random numbers, so one run says all. It needs no model and no sandbox.
benchmark: workflows-4
tasks: workflows-4
matrix:
  agent: [ridge-main, ridge-pair, gp-grid, gp-effect]
  budget: [4, 8, 12]
