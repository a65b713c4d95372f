package io.cdcsink.postgres.internal.state;

/**
 * How a guard names the source table that wrote it. Zero is stored as null, so the guards of a
 * target with one source table hold nothing more.
 *
 * @param table 0 for the target's first source table, and else its place among those that share
 * @param log the number of the first table that is in the same database's log
 */
public record SourceNumber(int table, int log) {
  public static final SourceNumber FIRST = new SourceNumber(0, 0);

  public boolean isFirst() {
    return table == 0;
  }
}
