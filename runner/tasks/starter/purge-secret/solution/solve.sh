#!/bin/bash
set -euo pipefail
cd /app
cd repo
export FILTER_BRANCH_SQUELCH_WARNING=1
replace='s/plum-otter-4471-quartz/REMOVED/g'
git filter-branch --tree-filter "find . -type f -exec sed -i $replace {} +" --msg-filter "sed $replace" \
  --tag-name-filter cat -- --all
git for-each-ref --format='delete %(refname)' refs/original | git update-ref --stdin
git reflog expire --expire=now --all
rm -f .git/ORIG_HEAD .git/COMMIT_EDITMSG
git gc -q --prune=now
