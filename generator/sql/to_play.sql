-- One row for each task that a run which does not count has no usable score for.
SELECT
    r.benchmark, r.entry_id, r.run_id, t.task,
    CASE WHEN e.task IS NULL THEN 'missing' WHEN e.changed THEN 'another version' ELSE 'unscored' END AS why
FROM runs r
JOIN tasks t USING (benchmark)
LEFT JOIN episodes e ON e.run = r.run AND e.task = t.task
WHERE NOT r.counted AND (e.score IS NULL OR e.changed)
ORDER BY ALL
