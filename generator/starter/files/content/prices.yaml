# US dollars for a million tokens, used where an episode reported no cost.
# Models that are not listed here are looked up in the genai-prices package.
prices:
#   - model: moonshotai/Kimi-K2.5
#     provider: my-provider   # leave out to match any provider
#     input: 0.60
#     cached_input: 0.10      # defaults to the input price, as does cache_write
#     output: 3.00
#     override: false         # true uses these prices even where a cost was reported
