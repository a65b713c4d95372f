-- The tables that AuditLog and RevenuePerMinute write.

CREATE TABLE audit_log (
  entry bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  changed_at timestamptz,
  table_name text NOT NULL,
  row_id text NOT NULL,
  operation text NOT NULL,
  new_row jsonb);

CREATE TABLE revenue_per_minute (
  minute timestamptz PRIMARY KEY,
  orders bigint NOT NULL,
  revenue numeric NOT NULL);
