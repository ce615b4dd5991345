CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL, status TEXT NOT NULL);
CREATE TABLE items (order_id INTEGER NOT NULL, quantity INTEGER NOT NULL, unit_cents INTEGER NOT NULL);
CREATE TABLE refunds (order_id INTEGER NOT NULL, cents INTEGER NOT NULL);

INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Carla'), (4, 'Ada');
INSERT INTO orders VALUES (1, 1, 'shipped'), (2, 1, 'cancelled'), (3, 2, 'open'), (4, 4, 'shipped');
INSERT INTO items VALUES (1, 2, 500), (1, 1, 1250), (2, 1, 900), (3, 3, 400), (4, 1, 700);
INSERT INTO refunds VALUES (1, 100), (1, 150), (2, 900);
