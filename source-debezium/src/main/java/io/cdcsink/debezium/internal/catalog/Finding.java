package io.cdcsink.debezium.internal.catalog;

/**
 * Something that the catalog shows about a table.
 *
 * @param message whole sentences with the cause and any cure, and no row contents
 */
public record Finding(Kind kind, String table, String message) {

  public enum Kind {
    /** The pipeline goes on, and says it. */
    NOTICE,
    /** The pipeline must not run. */
    PROBLEM,
    /** The pipeline must not run, and the log lacks changes to the table until this is cured. */
    LOSS
  }

  static Finding notice(String table, String message) {
    return new Finding(Kind.NOTICE, table, message);
  }

  static Finding problem(String table, String message) {
    return new Finding(Kind.PROBLEM, table, message);
  }

  static Finding loss(String table, String message) {
    return new Finding(Kind.LOSS, table, message);
  }

  public boolean stops() {
    return kind != Kind.NOTICE;
  }
}
