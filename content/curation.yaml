names:
  agent:
    terminal: Terminal agent
  model:
    HuggingFaceTB/SmolLM2-360M-Instruct: SmolLM2 360M
