#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f count.txt ]] || fail "There is no file count.txt."
# `wc -l words.txt` prints the file's name too.
[[ $(<count.txt) =~ ^[[:space:]]*13([[:space:]]+[^[:space:]]*words\.txt)?[[:space:]]*$ ]] ||
  fail "count.txt does not hold the number of lines that words.txt had."
verdict 1 PASS
