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
    SELECT benchmark, entry_id, n, k, [chance_highest(i, n, k) FOR i IN range(1, n + 1)] AS is_highest
    FROM run_counts
    JOIN common USING (benchmark)
),
ordered AS (
    SELECT benchmark, entry_id, task, weight, list_sort(list(score)) AS scores FROM scores GROUP BY ALL
)
SELECT
    benchmark, entry_id, task, weight, n AS runs, k,
    scores[1] AS lowest,
    list_avg(scores) AS mean,
    scores[-1] AS highest,
    list_var_samp(scores) AS variance,
    CASE WHEN k <= n THEN list_dot_product(scores, is_highest) END AS pass_at_k,
    CASE WHEN k <= n THEN list_dot_product(list_reverse(scores), is_highest) END AS pass_hat_k
FROM ordered
JOIN chances USING (benchmark, entry_id)
ORDER BY benchmark, entry_id, task
