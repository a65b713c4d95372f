package io.cdcsink.differential.stream;

/** How changes get from the source to the pipeline. All but the first use a plain connector. */
public enum StreamKind {
  /** cdcsink's own {@code DebeziumSource}. */
  EMBEDDED,
  /** JSON with schemas. */
  SCHEMAS,
  /** JSON without schemas, and the pipeline is told the types. */
  DECLARED_TYPES,
  /** JSON without schemas, into a PostgreSQL copy that is said to have the source's types. */
  SAME_TYPES,
  /** Avro, with its schemas in a registry. */
  AVRO
}
