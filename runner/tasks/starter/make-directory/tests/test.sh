#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -d reports ]] || fail "There is no directory reports."
verdict 1 PASS
