#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
[[ -f errors.txt ]] || fail "There is no file errors.txt."
[[ $(<errors.txt) == $'ERROR disk full\nERROR lost connection' ]] ||
  fail "errors.txt does not hold exactly the ERROR lines of app.log."
verdict 1 PASS
