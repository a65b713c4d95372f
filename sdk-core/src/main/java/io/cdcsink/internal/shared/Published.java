package io.cdcsink.internal.shared;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import java.util.ArrayList;
import java.util.List;

/** What the Kafka sink, which writes the format "cdcsink", shares with the rest of a pipeline. */
public final class Published {
  /** The envelope's first field, which holds its format number, and the name of its header. */
  public static final String NAME = "cdcsink";

  public static final int FORMAT = 1;

  private static final Header UNSHAPED_BEFORE = Header.of("cdcsink.unshapedBefore", "");

  private Published() {}

  /** Notes that the change's old row may hold values which a mapping keeps out of new rows. */
  public static Change withUnshapedBefore(Change change) {
    if (change.before() == null || hasUnshapedBefore(change)) {
      return change;
    }
    List<Header> headers = new ArrayList<>(change.headers());
    headers.add(UNSHAPED_BEFORE);
    return change.toBuilder().headers(headers).build();
  }

  public static boolean hasUnshapedBefore(Change change) {
    return change.headers().contains(UNSHAPED_BEFORE);
  }
}
