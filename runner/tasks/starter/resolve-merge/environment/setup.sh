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

echo __pycache__/ >.gitignore
cat >pricing.py <<'EOF'
def subtotal(items):
    return sum(cents * count for cents, count in items)


def total(items):
    return subtotal(items)
EOF
commit 'Price a basket'

git switch -qc coupons
sed -i 's/def total(items):/def total(items, coupon=0):/
  s/return subtotal(items)/return max(0, subtotal(items) - coupon)/' pricing.py
commit 'Take a coupon off the goods'
cat >receipt.py <<'EOF'
from pricing import subtotal


def saving(items, coupon):
    return min(coupon, subtotal(items))
EOF
commit 'Show what a coupon saved'

git switch -q main
sed -i 's/subtotal/goods_cents/' pricing.py
commit 'Rename subtotal to goods_cents'
sed -i 's/return goods_cents(items)/goods = goods_cents(items)\n    return goods + (0 if goods >= 5000 else 499)/' pricing.py
commit 'Charge for shipping below 5000 cents'
