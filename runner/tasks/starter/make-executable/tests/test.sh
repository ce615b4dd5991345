#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f run.sh && $(<run.sh) == $'#!/bin/sh\necho running' ]] || fail "run.sh was changed or removed."
[[ -x run.sh ]] || fail "run.sh is not executable."
verdict 1 PASS
