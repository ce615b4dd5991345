-- Each entry's Average, with what its interval and its paired tests need.
WITH centred AS (
    SELECT *, round(sum(weight * mean) OVER (PARTITION BY benchmark, entry_id), 12) AS average FROM task_scores
),
budgets AS (SELECT DISTINCT benchmark, entry_id, settings ->> 'budget' AS budget FROM runs)
SELECT
    benchmark, entry_id, budget, average, t, runs, count(*) AS tasks,
    row_number() OVER (ORDER BY benchmark, entry_id)::INTEGER AS number,
    dense_rank() OVER (ORDER BY benchmark, budget)::INTEGER AS field,  -- Those of one field are ranked together.
    list(weight * (mean - average) ORDER BY task) AS deviations,
    -- Between tasks. It already holds the noise between runs.
    sum(pow(weight * (mean - average), 2)) * count(*) / nullif(count(*) - 1, 0) AS variance,
    -- Between reruns of these very tasks; unknown with one run.
    sum(weight * weight * centred.variance / runs) AS rerun_variance
FROM centred
JOIN budgets USING (benchmark, entry_id)
JOIN stored.benchmarks USING (benchmark)
GROUP BY benchmark, entry_id, budget, average, t, runs
ORDER BY benchmark, entry_id
