-- One row for each entry and task, over the entry's counted runs.
-- pass_at_k is the expected highest score of k runs and pass_hat_k the expected lowest. For pass/fail
-- scores these are the usual unbiased pass@k and pass^k.
WITH run_counts AS (
    SELECT benchmark, entry_id, count(*) AS n FROM runs WHERE counted GROUP BY ALL
),
common AS (
    -- Unless the benchmark sets it, k is the most runs that nine entries in ten have.
    SELECT benchmark, coalesce(k, list(n ORDER BY n)[count(*) // 10 + 1]) AS k
    FROM run_counts
    JOIN stored.benchmarks USING (benchmark)
    GROUP BY benchmark, k
),
chances AS (
    SELECT benchmark, n, k, i, chance_highest(i, n, k) AS is_highest, chance_highest(n + 1 - i, n, k) AS is_lowest
    FROM (SELECT DISTINCT benchmark, n FROM run_counts)
    JOIN common USING (benchmark), range(1, n + 1) AS places (i)
),
ordered AS (
    SELECT *, row_number() OVER (PARTITION BY benchmark, entry_id, task ORDER BY score) AS i FROM scores
)
SELECT
    benchmark, entry_id, task, weight, n AS runs, k,
    min(score) AS lowest,
    avg(score) AS mean,
    max(score) AS highest,
    var_samp(score) AS variance,
    sum(score * is_highest) AS pass_at_k,
    sum(score * is_lowest) AS pass_hat_k
FROM ordered
JOIN run_counts USING (benchmark, entry_id)
JOIN chances USING (benchmark, n, i)
GROUP BY ALL
ORDER BY benchmark, entry_id, task
