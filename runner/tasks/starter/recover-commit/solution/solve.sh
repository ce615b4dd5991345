#!/bin/bash
set -euo pipefail
cd /app
cd repo
lost=$(git fsck --no-reflogs --no-progress | sed -n 's/^dangling commit //p')
git branch rate-limit "$(git log -1 --format=%H $lost -- limits.conf)"
