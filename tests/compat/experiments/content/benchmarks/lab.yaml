# Every task has the same table, whose four effects average 0.4.
weights: family
tasks:
  - {name: a1, family: alpha}
  - {name: a2, family: alpha}
  - {name: b & c, family: <i>beta}
