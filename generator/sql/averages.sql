-- Each entry's Average, with what its interval and its paired tests need.
WITH RECURSIVE centred AS (
    SELECT *, round(sum(weight * mean) OVER (PARTITION BY benchmark, entry_id), 12) AS average FROM task_scores
),
-- Student's 97.5% quantile on tasks - 1 degrees of freedom, by Newton's method. The tail is convex,
-- so from the normal quantile it climbs to the answer without overshooting.
newton (benchmark, df, t, step) AS (
    SELECT benchmark, count(*) - 1, 1.959963984540054::DOUBLE, 1::DOUBLE FROM tasks GROUP BY 1 HAVING count(*) > 1
    UNION ALL
    SELECT benchmark, df, t + move, move
    FROM (
        SELECT *, (t_tail(t, df) - 0.05) * sqrt(df * pi()) / 2
            / exp(lgamma((df + 1) / 2) - lgamma(df / 2) - (df + 1) / 2 * ln(1 + t * t / df)) AS move
        FROM newton
        WHERE step > 1e-9
    )
),
quantiles AS (SELECT benchmark, max(t) AS t FROM newton GROUP BY benchmark),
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
LEFT JOIN quantiles USING (benchmark)
GROUP BY benchmark, entry_id, budget, average, t, runs
ORDER BY benchmark, entry_id
