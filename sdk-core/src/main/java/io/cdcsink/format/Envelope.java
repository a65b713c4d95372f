package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;

/** One producer's way of wrapping changes in JSON. */
interface Envelope {

  /** What the {@code format} setting calls it. */
  String name();

  boolean recognises(JsonSlice payload);

  List<Change> decode(Message message, TopicState state);
}
