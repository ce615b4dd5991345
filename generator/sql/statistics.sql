-- The views share these functions, and the methods page explains each. Student's t is in base/paired.py.

-- Returns one end (`side` is -1 or 1) of Wilson's interval around the mean `m` of an effective sample of `n`.
CREATE MACRO wilson(m, n, t, side) AS round(least(1, greatest(0,
    (m + t * t / (2 * n) + side * t * sqrt(m * (1 - m) / n + t * t / (4 * n * n))) / (1 + t * t / n)
)), 12);

-- Returns the chance that the i-th lowest of n runs is the highest among k of them drawn at random:
-- C(i - 1, k - 1) / C(n, k).
CREATE MACRO chance_highest(i, n, k) AS CASE
    WHEN i < k THEN 0
    ELSE k * exp(lgamma(i) - lgamma(i - k + 1) - lgamma(n + 1) + lgamma(n - k + 1))
END;
