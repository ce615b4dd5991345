#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f final.txt ]] || fail "There is no file final.txt."
[[ ! -e draft.txt ]] || fail "draft.txt is still there."
[[ $(<final.txt) == 'The ferry leaves at nine.' ]] || fail "final.txt does not hold the draft's text."
verdict 1 PASS
