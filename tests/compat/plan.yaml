benchmark: starter-part
tasks: starter
only: ["*"]
runs: 2
job: frozen
concurrency: 2
retry: {attempts: 1, wait: 1, max_wait: 5}
hardware: identical
labels: {model: Small}
prompts:
  brief:
    system: Be brief.
    examples: [{task: Say hi., reply: hi}]
endpoints:
  local: {url: "http://127.0.0.1:8080/v1", key_env: LOCAL_KEY}
settings: {sandbox: docker, network: false, cpus: 1, memory_mb: 512, processes: 64, timeout: 60, verifier_timeout: 30}
matrix:
  agent:
    - oracle
    - {agent: terminal, provider: vllm, model: small, endpoint: local, prompt: brief, temperature: 0.5}
