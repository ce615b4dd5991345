#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f done.txt ]] || fail "There is no file done.txt."
verdict 1 PASS
