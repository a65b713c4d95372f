package io.cdcsink.internal.revision;

import java.util.Collection;
import java.util.regex.Pattern;

/** The two ways out of a stop for an incomplete copy, with each command on a line of its own. */
public final class RefillAdvice {
  private static final Pattern PLAIN_WORD = Pattern.compile("\\w[\\w./:@+-]*");

  private RefillAdvice() {}

  /** {@code refill} is the sentence that leads to the first command, with no colon. */
  public static String of(String refill, Collection<String> sinks) {
    return """

        %s:
          cdcsink checkpoints reset PIPELINE.yaml --to beginning --yes
        Or leave what is there as it is, and go on from here:
          cdcsink checkpoints accept PIPELINE.yaml %s--yes
        In Java, Checkpoints.of(pipeline) has resetToBeginning() and accept()."""
        .formatted(refill, sinks.size() == 1 ? sinkOption(sinks.iterator().next()) : "");
  }

  private static String sinkOption(String sink) {
    return PLAIN_WORD.matcher(sink).matches()
        ? "--sink " + sink + " "
        : "--sink='" + sink.replace("'", "'\\''") + "' ";
  }
}
