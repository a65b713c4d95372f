package io.cdcsink.differential.schema;

/** What a type's values mean, which decides when two spellings are one value. */
public enum Kind {
  BOOLEAN,
  INTEGER,
  DECIMAL,
  REAL,
  DOUBLE,
  TEXT,
  BYTES,
  BITS,
  JSON,
  HSTORE,
  DATE,
  TIME,
  TIMETZ,
  TIMESTAMP,
  TIMESTAMPTZ,
  INTERVAL,
  /** A point, a box or another of PostgreSQL's own geometric types. */
  SHAPE
}
