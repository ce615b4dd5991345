# Frozen: all of these must always exist. Later releases may have more.
flags:
  proofboard: [-C, --version]
  proofboard init: [--install-from]
  proofboard import: [--set, --benchmark, --reward, --scorer, --tasks, --answers, --json]
  proofboard run: [--dry-run, --concurrency, --retry-errors, --shard, --cluster, --json]
  proofboard validate: [--format, --base, --summary, --json]
  proofboard build: []
  proofboard serve: [--port]
  proofboard show: [--json]
  proofboard compare: [--benchmark, --fail-if-worse, --json]
  proofboard query: [--json]
  proofboard export: [--json]
  proofboard experiment: []
  proofboard experiment replay: [--only, --sources, --workflow, --tolerance, --write, --json]
  proofboard experiment suggest: [--next, --estimator, --score, --inactive, --workflow, --budget, --json]
  proofboard experiment mcp: [--budget, --equivalences, --task, --set, --benchmark, --run, --sandbox]
views:
  episodes: [benchmark, entry_id, run_id, task, score, outcome, error, input_tokens, cached_tokens, cache_write_tokens,
    output_tokens, reasoning_tokens, cost_usd, cost_estimated, list_cost_usd, seconds, started_at, rewards,
    retries, trace, trace_url, verifier_output, stages, settings, conditions, original_score, ruling]
  runs: [benchmark, entry_id, run_id, source, counted, reason, score, tasks, missing, episodes, unscored,
    solved, finished, timeouts, limits, refusals, agent_errors, infrastructure_errors, verifier_errors,
    cancelled, input_tokens, cached_tokens, output_tokens, token_coverage, cost_usd, cost_estimated, cost_coverage,
    list_cost_usd, price_origin, seconds, time_coverage, started_at, settings, conditions, labels, breaches]
  entries: [benchmark, entry_id, agent, model, runs, solid, worst, average, best, ceiling, ci_low, ci_high,
    rank_low, rank_high, k, pass_at_k, pass_hat_k, rerun_noise, tasks, budget, settings, episodes, unscored,
    finished, timeouts, limits, refusals, agent_errors, infrastructure_errors, verifier_errors, cancelled,
    input_tokens, cached_tokens, output_tokens, cost_usd, list_cost_usd, seconds, token_coverage, cost_coverage,
    time_coverage, cost_estimated]
  effects: [benchmark, entry_id, run_id, task, family, budget, inference, effect_recovery, effect_error,
    interaction_error, grid_error, regret, exact_optimum, near_optimum, strict, delivered, choice, options,
    spent, purchases, predictions, weight, counted]
  process: [benchmark, entry_id, run_id, task, turns, tool_calls, shell_calls, read_calls, write_calls,
    search_calls, web_calls, delegate_calls, other_calls, failed_calls, recovered_calls, repeated_commands,
    libraries, interventions, input_tokens, output_tokens, seconds, answer, counted]
  markers: [benchmark, entry_id, run_id, task, marker, found, step, counted]
  flags: [benchmark, entry_id, run_id, task, audit, step, evidence, score, dismissed, counted]
  tasks: [benchmark, task, category, family, weight]
  pairs: [benchmark, a, b, difference, standard_error, ci_low, ci_high, p, p_holm]
json:
  import: [benchmark, entry_id, run_id, source, status, episodes, traces]
  run: [benchmark, entry_id, runs, planned, done, passed, errors, spend_usd, settings]
  validate: [file, cause, remedy, place, severity, line]
  show: [name, benchmark, entry_id, agent, model, runs, solid, worst, average, best, ceiling, ci_low,
    ci_high, rank_low, rank_high, k, pass_at_k, pass_hat_k, rerun_noise, tasks, budget, settings, episodes,
    unscored, finished, timeouts, limits, refusals, agent_errors, infrastructure_errors, verifier_errors,
    cancelled, input_tokens, cached_tokens, output_tokens, cost_usd, list_cost_usd, seconds, token_coverage,
    cost_coverage, time_coverage, cost_estimated]
  export: [file, files, runs, bytes, sha256]
  experiment suggest: [mask, 'on', next, measured, predicted]
  experiment replay: [suite, task, family, status, configurations, difference, note]
