names:
  agent: {alpha: Alpha}
aliases:
  provider: {gemini: google}
corrections:
  - match: {source: "jobs/*"}
    set: {variant: int4}
    reason: Quantised.
exclusions: []
entries: {}
