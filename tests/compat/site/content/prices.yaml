prices:
  - {model: big, provider: google, input: 2, cached_input: 1, cache_write: 4, output: 10, override: false}
