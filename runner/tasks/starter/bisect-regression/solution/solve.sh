#!/bin/bash
set -euo pipefail
cd /app
cd repo
git checkout -q v1.0
good=$(python3 checksum.py 1234)
git bisect start main v1.0
git bisect run bash -c 'now=$(python3 checksum.py 1234) || exit 125; [[ $now == "$0" ]]' "$good"
git rev-parse refs/bisect/bad >../culprit.txt
git bisect reset main
