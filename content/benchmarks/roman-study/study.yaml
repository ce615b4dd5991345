library: roman
url: https://github.com/zopefoundation/roman
revisions:
- name: '3.2'
  commit: sha256:b1aa46b531f8
- name: '3.3'
  commit: sha256:2c46ac8db827
tasks:
  write-14:
    prompt: Write 14 as a Roman numeral.
    expected: matches \bXIV\b
  write-1987:
    prompt: Write 1987 as a Roman numeral.
    expected: matches \bMCMLXXXVII\b
  write-3049:
    prompt: Write 3049 as a Roman numeral.
    expected: matches \bMMMXLIX\b
  read-xc:
    prompt: Which number is XC?
    expected: ends on the number 90
  read-cdxliv:
    prompt: Which number is CDXLIV?
    expected: ends on the number 444
  read-file:
    prompt: Which number is the Roman numeral in year.txt?
    expected: ends on the number 1712
markers:
- name: Used the command line
  scope: commands
  pattern: (^|[|;&(]) *roman\s
- name: Called the Python API
  scope: commands
  pattern: \b(toRoman|fromRoman)\(
- name: Read the source or docs
  scope: files_read
  pattern: source/|SKILL\.md
