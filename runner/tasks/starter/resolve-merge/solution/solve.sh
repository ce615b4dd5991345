#!/bin/bash
set -euo pipefail
cd /app
cd repo
git merge coupons || true
cat >pricing.py <<'EOF'
def goods_cents(items):
    return sum(cents * count for cents, count in items)


def total(items, coupon=0):
    goods = max(0, goods_cents(items) - coupon)
    return goods + (0 if goods >= 5000 else 499)
EOF
sed -i 's/subtotal/goods_cents/' receipt.py
git commit -qam 'Merge coupons'
