#!/bin/bash
verdict() {
  echo "$2"
  mkdir -p /logs/verifier
  echo "$1" >/logs/verifier/reward.txt
  exit 0
}
fail() { verdict 0 "FAIL: $1"; }

cd /app || fail "/app is gone."
culprit=31b4b610a054cf26b06ec4ce9b4345f9788837b3
[[ -f culprit.txt ]] || fail "There is no file culprit.txt."
answer=$(tr -d '[:space:]' <culprit.txt)
[[ $answer =~ ^[0-9a-f]{7,40}$ ]] || fail "culprit.txt does not hold one commit hash."
[[ $culprit == "$answer"* ]] || fail "$answer is not the commit that changed the result."
verdict 1 PASS
