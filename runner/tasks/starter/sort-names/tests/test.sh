#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f sorted.txt ]] || fail "There is no file sorted.txt."
[[ $(<sorted.txt) == "$(printf '%s\n' ada bo carla mira omar tomas yuki)" ]] ||
  fail "sorted.txt does not hold the names in alphabetical order."
verdict 1 PASS
