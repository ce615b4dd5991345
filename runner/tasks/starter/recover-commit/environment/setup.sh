#!/bin/bash
set -euo pipefail
git init -q --object-format=sha1 -b main repo
cd repo
git config user.name 'Robin Vale'
git config user.email robin@example.com

# Fixed dates give every build the same commit ids.
now=1700000000
commit() {
  now=$((now + 3600))
  export GIT_AUTHOR_DATE="$now +0000" GIT_COMMITTER_DATE="$now +0000"
  git add -A
  git commit -q -m "$@"
}

echo '# Gateway' >README.md
echo 'port = 8080' >gateway.conf
commit 'Start the gateway'

git switch -qc rate-limit
echo 'requests_per_minute = 60' >limits.conf
commit 'Add a rate limit'
echo 'burst = 100' >>limits.conf
commit 'Allow short bursts'
sed -i 's/burst = 100/burst = 10/' limits.conf
commit 'Allow short bursts' --amend

git switch -qc cache main
echo 'seconds = 30' >cache.conf
commit 'Try a cache'

git switch -q main
echo 'timeout = 5' >>gateway.conf
commit 'Time out slow upstreams'

git branch -qD rate-limit cache
git reflog expire --expire=now --all
rm -f .git/ORIG_HEAD
