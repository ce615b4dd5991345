title: Proofboard
description: >-
  Agent evaluations that a sceptic can check. Whole configurations are ranked over repeated runs,
  and every bar leads to the episodes and traces behind it.
