#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
for name in app.log error.log; do
  [[ ! -e $name ]] || fail "$name is still there."
done
for name in catalog.txt notes.txt; do
  [[ -f $name && $(<$name) == "$name" ]] || fail "$name was changed or removed."
done
verdict 1 PASS
