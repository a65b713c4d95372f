package io.cdcsink.internal.decode;

import io.cdcsink.change.Header;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.json.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a record's envelope. The envelopes are asked only if the record is unlike the last one. */
public final class Recogniser {
  private final List<Envelope> envelopes;
  private @Nullable Envelope last;
  private @Nullable Names lastNames;
  private int lastSigns;

  public Recogniser(List<Envelope> envelopes) {
    this.envelopes = envelopes;
  }

  @SuppressWarnings("ReferenceEquality") // records with the same fields share their names
  public Envelope envelopeOf(Message message) {
    if (envelopes.size() == 1) {
      return envelopes.get(0);
    }
    Names names = message.payload().names();
    int signs = signs(message);
    if (last == null || names != lastNames || signs != lastSigns) {
      last = findEnvelope(message);
      lastNames = names;
      lastSigns = signs;
    }
    return last;
  }

  /** All that {@link Envelope#recognises} may look at, apart from the fields' names. */
  private static int signs(Message message) {
    JsonSlice payload = message.payload();
    return (payload.kindOf("version") == 'n' ? 1 : 0)
        | (Fields.isObject(payload, "source") ? 2 : 0)
        | (Header.find(message.record().headers(), "__op") == null ? 4 : 0);
  }

  private Envelope findEnvelope(Message message) {
    List<Envelope> fitting = envelopes.stream().filter(e -> e.recognises(message)).toList();
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    throw new BadChangeException(
        "the record fits %s: it has the fields %s. Set format to one of %s"
            .formatted(
                fitting.isEmpty() ? "no format" : "several formats",
                Fields.names(message.payload()),
                (fitting.isEmpty() ? envelopes : fitting).stream().map(Envelope::name).toList()));
  }
}
