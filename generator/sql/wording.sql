-- `wording.py` for a column at a time, since run pages write five numbers for every episode. A test holds
-- the two equal. Like that, it nudges halves upwards.
CREATE MACRO stored.whole(x) AS floor(x + 0.5)::BIGINT;

CREATE MACRO stored.tenths(x) AS stored.whole(x * 10 + 1e-9)::DECIMAL(17, 0) * 0.1;

CREATE MACRO stored.tokens(n) AS CASE
    WHEN n IS NULL THEN '–'
    WHEN n < 1000 THEN n::VARCHAR
    WHEN n < 99_950 THEN stored.tenths(n / 1e3) || 'k'
    WHEN n < 999_500 THEN stored.whole(n / 1e3) || 'k'
    WHEN n < 99_950_000 THEN stored.tenths(n / 1e6) || 'M'
    WHEN n < 999_500_000 THEN stored.whole(n / 1e6) || 'M'
    WHEN n < 99_950_000_000 THEN stored.tenths(n / 1e9) || 'B'
    ELSE format('{:,}B', stored.whole(n / 1e9))
END;

CREATE MACRO stored.dollars(amount) AS CASE
    WHEN amount IS NULL THEN '–'
    WHEN amount >= 10 THEN format('${:,.0f}', amount + 1e-9)
    WHEN amount >= 0.1 OR amount = 0 THEN '$' || (amount + 1e-11)::DECIMAL(9, 2)
    ELSE '$' || (amount + 1e-13)::DECIMAL(9, 4)
END;

CREATE MACRO stored.duration(seconds) AS CASE
    WHEN seconds IS NULL THEN '–'
    WHEN seconds > 0 AND seconds < 0.9995 THEN stored.whole(seconds * 1000 + 1e-9) || ' ms'
    WHEN seconds < 10 THEN stored.tenths(seconds) || ' s'
    WHEN seconds < 60 THEN stored.whole(seconds) || ' s'
    WHEN seconds < 3600 THEN stored.tenths(seconds / 60) || ' min'
    ELSE format('{:,.1f} h', seconds / 3600 + 1e-10)
END;
