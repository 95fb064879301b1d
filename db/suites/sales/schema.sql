-- The tables of the sales suite and of its twin.
CREATE TABLE customers (id integer PRIMARY KEY, region text NOT NULL);
CREATE TABLE orders (
    id integer PRIMARY KEY,
    customer_id integer REFERENCES customers,
    date date NOT NULL,
    status text NOT NULL,
    total numeric(12, 2) NOT NULL
);
CREATE TABLE items (
    order_id integer REFERENCES orders,
    category text NOT NULL,
    quantity integer NOT NULL,
    price numeric(12, 2) NOT NULL
);
CREATE TABLE returns (order_id integer REFERENCES orders, reason text NOT NULL);
