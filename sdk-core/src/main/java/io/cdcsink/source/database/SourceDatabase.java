package io.cdcsink.source.database;

/**
 * The database that a pipeline's stream comes from. Its rows are read to check and fill copies, and
 * to complete partial changes. It holds settings only.
 */
@FunctionalInterface
public interface SourceDatabase {
  /** Connects, and blocks. Fails with a {@link io.cdcsink.failure.CdcException}. */
  DatabaseSession connect();
}
