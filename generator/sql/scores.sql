-- s(t, r): one row for each graded task in each counted run. Unscored and missing episodes count 0.
SELECT r.benchmark, r.entry_id, r.run_id, t.task, t.weight, coalesce(e.score, 0) AS score
FROM runs r
JOIN tasks t USING (benchmark)
LEFT JOIN episodes e ON e.run = r.run AND e.task = t.task
WHERE r.counted
