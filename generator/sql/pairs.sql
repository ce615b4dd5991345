-- The paired t-test over tasks between every two entries that are ranked together; a is the higher.
WITH paired AS (
    SELECT
        a.benchmark, a.budget, a.entry_id AS a, b.entry_id AS b, a.tasks, a.t,
        round(a.average - b.average, 12) AS difference,
        list_distance(a.deviations, b.deviations) * sqrt(a.tasks / nullif(a.tasks - 1, 0)) AS spread,
        -- What rounding the averages leaves over is no spread.
        CASE WHEN spread < 1e-10 THEN 0 ELSE round(spread, 12) END AS error
    FROM averages a
    JOIN averages b ON a.benchmark = b.benchmark AND a.budget IS NOT DISTINCT FROM b.budget
    WHERE a.average > b.average OR (a.average = b.average AND a.entry_id < b.entry_id)
),
tested AS (
    SELECT *, CASE
        WHEN difference = 0 OR error IS NULL THEN 1
        WHEN error = 0 THEN 2 * pow(0.5, tasks)  -- Every task differs alike: a sign test.
        ELSE t_tail(difference / error, tasks - 1)
    END AS p
    FROM paired
),
-- Holm's correction, over all pairs of the board at once.
scaled AS (
    SELECT *, p * rank() OVER (PARTITION BY benchmark, budget ORDER BY p DESC, a, b) AS scaled_p FROM tested
)
SELECT
    benchmark, a, b, difference, error AS standard_error,
    difference - t * nullif(error, 0) AS ci_low,
    difference + t * nullif(error, 0) AS ci_high,
    p,
    least(1, max(scaled_p) OVER (PARTITION BY benchmark, budget ORDER BY p)) AS p_holm
FROM scaled
