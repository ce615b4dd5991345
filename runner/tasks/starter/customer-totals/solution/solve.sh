#!/bin/bash
set -euo pipefail
cd /app
cat >query.sql <<'EOF'
WITH amounts AS (
  SELECT order_id, quantity * unit_cents AS cents FROM items
  UNION ALL
  SELECT order_id, -cents FROM refunds
)
SELECT customers.id, name, coalesce(sum(cents), 0) AS spent
FROM customers
LEFT JOIN orders ON customer_id = customers.id AND status <> 'cancelled'
LEFT JOIN amounts ON order_id = orders.id
GROUP BY customers.id
ORDER BY spent DESC, customers.id;
EOF
