-- Functions that the views share. The methods page explains each.

-- The chance that Student's t with `df` degrees of freedom lies beyond ±t, by the finite series of
-- Abramowitz and Stegun, 26.7.3 and 26.7.4, summed by Horner's rule. `c` is df / (df + t²).
CREATE MACRO t_series(c, df) AS list_reduce(
    range(df // 2 - 1, 0, -1)::DOUBLE[],
    lambda total, k: 1 + total * c * (2 * k - 1 + df % 2) / (2 * k + df % 2),
    1::DOUBLE
);

CREATE MACRO t_tail(t, df) AS greatest(0, 1 - CASE
    WHEN df = 1 THEN 2 / pi() * atan(abs(t))
    WHEN df % 2 = 0 THEN abs(t) / sqrt(df + t * t) * t_series(df / (df + t * t), df)
    ELSE 2 / pi() * (
        atan(abs(t) / sqrt(df)) + abs(t) * sqrt(df) / (df + t * t) * t_series(df / (df + t * t), df)
    )
END);

-- One end (`side` is -1 or 1) of Wilson's interval around the mean `m` of an effective sample of `n`.
CREATE MACRO wilson(m, n, t, side) AS round(least(1, greatest(0,
    (m + t * t / (2 * n) + side * t * sqrt(m * (1 - m) / n + t * t / (4 * n * n))) / (1 + t * t / n)
)), 12);

-- The chance that the i-th lowest of n runs is the highest among k of them drawn at random:
-- C(i - 1, k - 1) / C(n, k).
CREATE MACRO chance_highest(i, n, k) AS CASE
    WHEN i < k THEN 0
    ELSE k * exp(lgamma(i) - lgamma(i - k + 1) - lgamma(n + 1) + lgamma(n - k + 1))
END;
