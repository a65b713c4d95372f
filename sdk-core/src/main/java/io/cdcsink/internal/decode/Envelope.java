package io.cdcsink.internal.decode;

import io.cdcsink.change.Change;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One producer's way of wrapping changes in JSON. An instance reads one topic of one partition. */
public interface Envelope {

  /** The envelope's name in the {@code format} setting. */
  String name();

  /**
   * Goes by the fields' names. Any other sign must be listed in {@link Recogniser}, which caches
   * the answer.
   */
  boolean recognises(Message message);

  List<Change> decode(Message message, TopicState state);

  /** The delete that a null value stands for, without its key; null if that cannot be known. */
  default Change.@Nullable Builder loneNull(SourceRecord record, TopicState state) {
    return state.deleteAfterPrevious(record);
  }
}
