package io.cdcsink.internal.shared;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.regex.Pattern;

/** The ways out of a stop for an incomplete copy, with each command on a line of its own. */
public final class RefillAdvice {
  /** For a log that lacks changes which the pipeline has not read. */
  public static final String AFTER_GAP =
      """

      To bring the copies up to date from the source database (see sourceDatabase), run:
        cdcsink backfill PIPELINE.yaml
      Or have the connector snapshot its tables, empty the copies if deletes were missed, and run:
        cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes""";

  private static final Pattern PLAIN_WORD = Pattern.compile("\\w[\\w./:@+-]*");

  private RefillAdvice() {}

  /** {@code refill} is the sentence that leads to the reset, with no colon. */
  public static String of(String refill, Collection<String> sinks) {
    return """

        To fill the copy from the source database (see sourceDatabase), run:
          %s
        %s:
          cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes
        Or leave what is there as it is, and go on from here:
          cdcsink checkpoints accept PIPELINE.yaml %s--yes
        In Java, use Backfill.of(pipeline), or resetToBeginning() and accept() of Checkpoints.of(pipeline)."""
        .formatted(
            backfill(sinks), refill, sinks.size() == 1 ? sinkOption(sinks.iterator().next()) : "");
  }

  /** The command that fills these sinks. */
  public static String backfill(Collection<String> sinks) {
    return ("cdcsink backfill PIPELINE.yaml "
            + sinks.stream().map(RefillAdvice::sinkOption).collect(joining()))
        .strip();
  }

  private static String sinkOption(String sink) {
    return PLAIN_WORD.matcher(sink).matches()
        ? "--sink " + sink + " "
        : "--sink='" + sink.replace("'", "'\\''") + "' ";
  }
}
