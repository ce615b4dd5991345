title: Demo
version: "1.0"
description: Three tasks.
url: https://example.org/demo
weights: family
k: 1
counting: {every_task: true, max_unscored: 0.5}
tasks:
  - {name: a, family: one, category: files, digest: aaa}
  - {name: b, family: one}
  - {name: c, family: two}
  - {name: d, graded: false}
