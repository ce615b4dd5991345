markers:
  - {name: listed, scope: commands, pattern: ^ls, description: Listed a folder.}
  - {name: wrote, scope: files_written, pattern: out}
  - {name: read, scope: files_read, pattern: notes}
  - {name: said so, scope: answer, pattern: (?i)done}
  - {name: anywhere, pattern: absent}
