# Does a model choose and read experiments better than a Gaussian process? It needs ANTHROPIC_API_KEY.
# The numerical agent ignores the model's settings.
benchmark: workflows-4
tasks: workflows-4
runs: 3
concurrency: 2
max_spend_usd: 20
settings:
  budget: 8
  provider: anthropic
  model: claude-haiku-4-5
  sandbox: bubblewrap
matrix:
  agent: [experimenter, gp-effect]
