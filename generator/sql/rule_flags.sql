-- Marks the flags that the maintainer has dismissed. A ruling without tasks is for the whole run.
CREATE TABLE stored.dismissed AS
SELECT run, task, audit, rule, place, reason
FROM stored.rulings
JOIN flags USING (run, audit)
WHERE pattern IS NULL OR task LIKE pattern ESCAPE '\';

UPDATE computed.flags f SET dismissed = d.reason
FROM (SELECT DISTINCT ON (run, task, audit) * FROM stored.dismissed ORDER BY rule DESC) d
WHERE f.run = d.run AND f.task IS NOT DISTINCT FROM d.task AND f.audit = d.audit;
