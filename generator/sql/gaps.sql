-- The paired t-test over tasks between every two entries that are ranked together; a is the higher.
-- There can be millions, so entries go by their numbers here. `pairs` gives them their names.
WITH paired AS (
    SELECT
        a.field, a.number AS a, b.number AS b, a.tasks,
        round(a.average - b.average, 12) AS difference,
        list_distance(a.deviations, b.deviations) * sqrt(a.tasks / nullif(a.tasks - 1, 0)) AS spread,
        -- What rounding the averages leaves over is no spread.
        CASE WHEN spread < 1e-10 THEN 0 ELSE round(spread, 12) END AS error
    FROM averages a
    JOIN averages b USING (field)
    WHERE a.average > b.average OR (a.average = b.average AND a.number < b.number)
),
tested AS (
    SELECT field, a, b, difference, error, CASE
        WHEN difference = 0 OR error IS NULL THEN 1
        WHEN error = 0 THEN 2 * pow(0.5, tasks)  -- Every task differs alike: a sign test.
        ELSE t_tail(difference / error, tasks - 1)
    END AS p
    FROM paired
),
-- Holm's correction, over all pairs of the board at once.
scaled AS (SELECT *, p * row_number() OVER (PARTITION BY field ORDER BY p DESC, a, b) AS scaled_p FROM tested)
SELECT a, b, difference, error, p, least(1, max(scaled_p) OVER (PARTITION BY field ORDER BY p)) AS p_holm
FROM scaled
