#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f greeting.txt ]] || fail "There is no file greeting.txt."
[[ $(tr A-Z a-z <greeting.txt) =~ ^[[:space:]]*hello[[:space:]]*$ ]] || fail "greeting.txt does not hold just the word hello."
verdict 1 PASS
