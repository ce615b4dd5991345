# Checks a machine and the starter suite, with no model and no key: the oracle must pass every task,
# and doing nothing must pass none.
benchmark: starter
tasks: starter
concurrency: 2
matrix:
  agent: [oracle, nop]
