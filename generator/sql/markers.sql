-- One row for each marker and each episode that has a trace.
SELECT r.benchmark, r.entry_id, r.run_id, m.task, m.marker, m.step IS NOT NULL AS found, m.step, r.counted, run
FROM stored.markers m
JOIN runs r USING (run)
ORDER BY run, task, marker
