#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
text='Water the ferns on Tuesday.'
[[ -f notes.txt && $(<notes.txt) == "$text" ]] || fail "notes.txt was changed or removed."
[[ -f backup.txt ]] || fail "There is no file backup.txt."
[[ ! backup.txt -ef notes.txt ]] || fail "backup.txt is a link, not a copy."
[[ $(<backup.txt) == "$text" ]] || fail "backup.txt differs from notes.txt."
verdict 1 PASS
