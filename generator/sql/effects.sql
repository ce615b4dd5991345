-- One row for each experiment episode and inference, whether or not its run counts.
SELECT
    r.benchmark, r.entry_id, r.run_id, e.task, coalesce(t.family, e.family) AS family,
    try_cast(r.settings ->> 'budget' AS INTEGER) AS budget,
    e.inference, e.effect_recovery, e.effect_error, e.interaction_error, e.grid_error, e.regret,
    e.exact_optimum, e.near_optimum, e.strict, e.delivered, e.choice,
    e.options, len(e.purchases)::INTEGER AS spent, e.purchases, e.predictions, t.weight, r.counted
FROM stored.effects e
JOIN runs r USING (run)
LEFT JOIN tasks t USING (benchmark, task)
ORDER BY r.run, e.task, e.inference
