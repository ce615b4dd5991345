#!/bin/bash
if cd /app && python3 -I /tests/check.py; then
  reward=1 verdict=PASS
else
  reward=0 verdict=FAIL
fi
echo "$verdict"
mkdir -p /logs/verifier
echo "$reward" >/logs/verifier/reward.txt
