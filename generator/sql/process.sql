-- One row for each episode that has a trace: how the agent got to its answer.
SELECT r.benchmark, r.entry_id, r.run_id, p.* EXCLUDE (run), r.counted, run
FROM stored.process p
JOIN runs r USING (run)
ORDER BY run, task
