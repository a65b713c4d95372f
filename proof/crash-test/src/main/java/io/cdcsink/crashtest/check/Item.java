package io.cdcsink.crashtest.check;

/**
 * A row of the source table.
 *
 * @param rev the number of the change that wrote it
 */
public record Item(int id, int rev, String body) {
  public static final String TABLE = "items";
}
