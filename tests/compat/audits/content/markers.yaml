markers:
  - {name: used cat, scope: commands, pattern: ^cat}
