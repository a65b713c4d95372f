package io.cdcsink.differential;

import static java.util.stream.Collectors.joining;

import io.cdcsink.differential.stream.StreamKind;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a seed ended.
 *
 * @param remarks the failures, or else the planted causes that stopped the run
 * @param ddl what made and changed the source's tables
 */
record Result(
    Dialect dialect,
    long seed,
    Verdict verdict,
    List<String> remarks,
    List<String> ddl,
    long cells,
    long searches) {

  enum Verdict {
    RIGHT,
    STOPPED_AS_PLANTED,
    FAILED
  }

  /** The seed's databases could not be made or removed. */
  static Result ofError(Dialect dialect, long seed, Throwable error) {
    return new Result(dialect, seed, Verdict.FAILED, List.of("error: " + error), List.of(), 0, 0);
  }

  StreamKind stream() {
    return dialect.streamOf(seed);
  }

  @Override
  public String toString() {
    return Stream.concat(
            remarks.stream().map(remark -> "  ! " + remark),
            ddl.stream().map(sql -> "    " + sql + ";"))
        .collect(
            joining(
                "\n",
                "%s seed %d, stream %s: %s\n".formatted(dialect, seed, stream(), verdict),
                "\n"));
  }
}
