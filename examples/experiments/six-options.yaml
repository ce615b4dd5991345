# Code-aware agents at three budgets, and at one of them without the rules too.
benchmark: workflows-6
tasks: workflows-6
matrix:
  agent: [ridge-main, ridge-pair, gp-grid, gp-effect]
  knowledge:
    - {budget: 8, equivalences: true}
    - {budget: 20, equivalences: true}
    - {budget: 20, equivalences: false}
    - {budget: 32, equivalences: true}
