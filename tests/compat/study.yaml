# Frozen: this must always be read, and make the same entries and task digests.
library: {git: library, name: Twice, url: "https://example.org/twice"}
revisions: [v1, {name: main, skill: {in_library: twice}}]
install: cp twice $PREFIX/bin/
install_timeout: 60
wheels: []
exclude: [tests]
skill: {in_library: twice}
skill_in_prompt: true
tasks:
  double:
    prompt: Double the number in n.txt.
    category: sums
    texts: {n.txt: "21\n"}
    expected: 42
    match: number
    tolerance: 0.5
    hints: [Use twice.]
    solution: twice 21
  save: {prompt: Save 4 in out., check: grep 4 out}
  describe: {prompt: What does it do?}
markers:
  - {name: Used it, scope: commands, pattern: twice, description: Ran the command.}
benchmark: twice
runs: 2
settings: {agent: oracle}
matrix:
  tier: [bare, skill]
