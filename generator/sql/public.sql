-- These are the views that users query and download. The tables of `computed` hold scores from 0, the worst, to 1,
-- the best. Where a benchmark ranks by another metric, these views give that metric's own values.
-- The short ones are tables, since planning a query over these macros takes longer than running it.
CREATE MACRO main.in_units(score, worst, span) AS if(worst = 0 AND span = 1, score,
    round(worst + score * span, (11 - ceil(log10(abs(span))))::INTEGER));
CREATE MACRO main.value_of(benchmark, score) AS
    in_units(score, coalesce($worsts[benchmark], 0), coalesce($spans[benchmark], 1));
CREATE MACRO main.gap_of(benchmark, gap) AS gap * coalesce($spans[benchmark], 1) + 0.0;

CREATE VIEW main.episodes AS SELECT * EXCLUDE (own_score, value) REPLACE (own_score AS score) FROM computed.episodes;

CREATE TABLE main.runs AS
SELECT * EXCLUDE (valued)
    REPLACE (value_of(benchmark, score) AS score, value_of(benchmark, played_score) AS played_score)
FROM computed.runs;

CREATE TABLE main.reports AS
SELECT * REPLACE (value_of(benchmark, score) AS score, abs(gap_of(benchmark, standard_error)) AS standard_error)
FROM computed.reports;

CREATE TABLE main.entries AS
SELECT * REPLACE (
    value_of(benchmark, solid) AS solid, value_of(benchmark, worst) AS worst, value_of(benchmark, average) AS average,
    value_of(benchmark, best) AS best, value_of(benchmark, "ceiling") AS "ceiling",
    least(value_of(benchmark, ci_low), value_of(benchmark, ci_high)) AS ci_low,
    greatest(value_of(benchmark, ci_low), value_of(benchmark, ci_high)) AS ci_high,
    value_of(benchmark, pass_at_k) AS pass_at_k, value_of(benchmark, pass_hat_k) AS pass_hat_k,
    abs(gap_of(benchmark, rerun_noise)) AS rerun_noise
)
FROM computed.entries;

CREATE VIEW main.pairs AS
SELECT * REPLACE (
    gap_of(benchmark, difference) AS difference, abs(gap_of(benchmark, standard_error)) AS standard_error,
    least(gap_of(benchmark, ci_low), gap_of(benchmark, ci_high)) AS ci_low,
    greatest(gap_of(benchmark, ci_low), gap_of(benchmark, ci_high)) AS ci_high,
    abs(gap_of(benchmark, rerun_error)) AS rerun_error
)
FROM computed.pairs;

CREATE TABLE main.flags AS SELECT * REPLACE (value_of(benchmark, score) AS score) FROM computed.flags;

CREATE TABLE main.metrics AS
SELECT
    benchmark, entry_id, metric, in_units(score, worst, best - worst) AS value,
    in_units(if(best > worst, m.ci_low, m.ci_high), worst, best - worst) AS ci_low,
    in_units(if(best > worst, m.ci_high, m.ci_low), worst, best - worst) AS ci_high,
    position, better, coverage
FROM computed.metrics m;
