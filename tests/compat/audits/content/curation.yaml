rulings:
  - match: {run: cheat}
    tasks: a b
    score: 0
    reason: It copied the <expected> output.
  - match: {benchmark: demo}
    tasks: [c]
    dismiss: git_history
    reason: This task needs the other branches.
  - match: {settings: {agent: honest}}
    tasks: [e]
    score: 1
    reason: The verifier crashed on a right answer.
