-- The tables of the sales-full suite and of its twin. Agents see the comments.
CREATE TABLE customers (
    id integer PRIMARY KEY,
    name text NOT NULL UNIQUE,
    region text,
    segment text NOT NULL,
    signed_up date NOT NULL,
    referred_by integer REFERENCES customers
);
COMMENT ON COLUMN customers.region IS 'NULL if unknown';
COMMENT ON COLUMN customers.referred_by IS 'NULL if nobody referred them';

CREATE TABLE sellers (
    id integer PRIMARY KEY,
    name text NOT NULL UNIQUE,
    manager_id integer REFERENCES sellers
);
COMMENT ON COLUMN sellers.manager_id IS 'NULL for the head of sales';

CREATE TABLE products (
    id integer PRIMARY KEY,
    name text NOT NULL UNIQUE,
    category text NOT NULL,
    list_price numeric(10, 2) NOT NULL,
    unit_cost numeric(10, 2),
    discontinued boolean NOT NULL
);
COMMENT ON COLUMN products.list_price IS 'today''s price';
COMMENT ON COLUMN products.unit_cost IS 'NULL if unknown';

CREATE TABLE orders (
    id integer PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customers,
    seller_id integer REFERENCES sellers,
    ordered_on date NOT NULL,
    status text NOT NULL,
    channel text NOT NULL,
    shipping_fee numeric(10, 2) NOT NULL,
    delivered_on date,
    rating integer
);
COMMENT ON COLUMN orders.seller_id IS 'NULL for self-service';
COMMENT ON COLUMN orders.status IS 'completed, pending or cancelled';
COMMENT ON COLUMN orders.delivered_on IS 'NULL if not delivered';
COMMENT ON COLUMN orders.rating IS '1 to 5, NULL if not rated';

CREATE TABLE order_lines (
    order_id integer REFERENCES orders,
    product_id integer REFERENCES products,
    quantity integer NOT NULL,
    unit_price numeric(10, 2) NOT NULL,
    discount numeric(3, 2),
    PRIMARY KEY (order_id, product_id)
);
COMMENT ON COLUMN order_lines.unit_price IS 'price when ordered, before discount';
COMMENT ON COLUMN order_lines.discount IS '0.10 is 10%, NULL if none';

CREATE TABLE payments (
    id integer PRIMARY KEY,
    order_id integer NOT NULL REFERENCES orders,
    paid_on date NOT NULL,
    method text NOT NULL,
    amount numeric(12, 2) NOT NULL
);
COMMENT ON TABLE payments IS 'none, one or several an order';

CREATE TABLE returns (
    id integer PRIMARY KEY,
    order_id integer NOT NULL,
    product_id integer NOT NULL,
    returned_on date NOT NULL,
    quantity integer NOT NULL,
    reason text,
    FOREIGN KEY (order_id, product_id) REFERENCES order_lines
);
COMMENT ON TABLE returns IS 'an order line may have several';
COMMENT ON COLUMN returns.reason IS 'NULL if not given';
