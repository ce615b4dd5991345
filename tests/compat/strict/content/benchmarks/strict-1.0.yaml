tasks: [a, b]
rules:
  min_runs: 1
  traces: passes
  settings:
    "*timeout*": unset
    cpus: {min: 1, max: 4, required: true}
    network: [false, unset]
    sandbox: docker
