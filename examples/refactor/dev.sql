-- A refactor, built for the last quarter only. It renames a column and drops a table on purpose.
-- By mistake, it also takes tax off the orders from the EU.
ATTACH 'prod.db' AS prod;
CREATE TABLE customers (id INTEGER PRIMARY KEY, region TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, region TEXT, day TEXT, total REAL);

INSERT INTO customers SELECT * FROM prod.customers;

INSERT INTO orders
SELECT id, customer, region, day, CASE region WHEN 'EU' THEN round(amount / 1.2, 2) ELSE amount END
FROM prod.orders WHERE day >= '2025-10-01';
