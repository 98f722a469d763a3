-- The warehouse as it runs: two years of orders, and their customers.
CREATE TABLE customers (id INTEGER PRIMARY KEY, region TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, region TEXT, day TEXT, amount REAL);
CREATE TABLE order_totals (region TEXT PRIMARY KEY, amount REAL);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 90)
INSERT INTO customers SELECT i, CASE i % 3 WHEN 0 THEN 'EU' WHEN 1 THEN 'US' ELSE 'JP' END FROM n;

WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 2923)
INSERT INTO orders
SELECT i, c.id, c.region, date('2024-01-01', (i / 4) || ' days'), 20 + i * 7919 % 18000 / 100.0
FROM n JOIN customers c ON c.id = 1 + i * 31 % 90;

INSERT INTO order_totals SELECT region, round(sum(amount), 2) FROM orders GROUP BY region;
