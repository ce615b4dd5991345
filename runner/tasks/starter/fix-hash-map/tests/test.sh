#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
scratch=$(mktemp -d)
cp map.c /tests/map.h /tests/stress.c "$scratch" || fail "There is no file map.c."
cd "$scratch" || fail "There is no scratch directory."
gcc -fno-builtin -o stress stress.c map.c || fail "map.c does not compile."
said=$(timeout 20 ./stress 2>&1)
status=$?
[[ $status != 124 ]] || fail "The operations did not finish in 20 seconds."
[[ $status == 0 && $said == 'All operations agreed.' ]] || fail "${said:-The program crashed.}"
verdict 1 PASS
