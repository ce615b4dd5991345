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

leaked=plum-otter-4471-quartz

echo '# Billing' >README.md
commit 'Start the billing service'
printf 'host = db\nphrase = %s\n' "$leaked" >database.conf
commit 'Connect to the database'
git tag -a v1.0 -m 'First release'

git switch -qc reports
mkdir scripts
echo "report --login $leaked --monthly" >scripts/monthly.sh
commit 'Add the monthly report'

git switch -q main
echo 'Invoices go out on the first.' >>README.md
commit 'Describe invoices'
git merge -q --no-ff --no-commit reports 2>/dev/null
commit 'Merge the reports'
printf 'host = db\nphrase = from-the-vault\n' >database.conf
commit "Stop using $leaked"

git switch -qc hotfix v1.0
echo 'retries = 3' >>database.conf
commit 'Retry the connection'

git switch -q main
echo "$leaked" >scratch.txt
commit 'Keep a note'
git reset -q --hard HEAD~
