package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all JSON envelopes share: unwrapping schemas, recognition, and null values. */
final class JsonDecoder implements Decoder {
  private static final Logger log = LoggerFactory.getLogger(JsonDecoder.class);

  private final List<Envelope> envelopes;
  private final TopicState state;
  private final ConnectJson keys = new ConnectJson();
  private final ConnectJson values = new ConnectJson();
  private boolean warnedOfLeadingNull;

  JsonDecoder(List<Envelope> envelopes, TopicState state) {
    this.envelopes = envelopes;
    this.state = state;
  }

  @Override
  public List<Change> decode(SourceRecord record) {
    byte[] bytes = record.value();
    ConnectJson.Payload value = bytes == null ? null : values.read(bytes);
    if (value == null || value.json().isNull()) {
      return decodeNull(record);
    }
    if (!value.json().isObject()) {
      throw new BadChangeException("the value is not a JSON object");
    }
    if (DebeziumEnvelope.isBookkeeping(value.json())) {
      return List.of();
    }
    List<Change> changes = envelopeOf(value.json()).decode(new Message(record, value, keys), state);
    if (!changes.isEmpty()) {
      state.saw(changes.get(changes.size() - 1), record.key());
    }
    return changes;
  }

  private Envelope envelopeOf(JsonSlice payload) {
    if (envelopes.size() == 1) {
      return envelopes.get(0);
    }
    for (Envelope envelope : envelopes) {
      if (envelope.recognises(payload)) {
        return envelope;
      }
    }
    throw new BadChangeException(
        "the record fits no format: it has the fields %s. Set format to one of %s"
            .formatted(Fields.names(payload), envelopes.stream().map(Envelope::name).toList()));
  }

  /** After its key's delete, a null value only marks it for compaction. Alone, it is the delete. */
  private List<Change> decodeNull(SourceRecord record) {
    byte[] key = record.key();
    if (key == null || state.justDeleted(key)) {
      return List.of();
    }
    Change.Builder delete = state.deleteAfterPrevious();
    if (delete == null) {
      if (!warnedOfLeadingNull) {
        log.warn(
            "Skipping null values from {} until a change comes: they have no table or version",
            record);
        warnedOfLeadingNull = true;
      }
      return List.of();
    }
    Change change = delete.key(RecordKeys.read(key, keys)).headers(record.headers()).build();
    state.sawLoneNull(key);
    return List.of(change);
  }

  @Override
  public @Nullable String state() {
    return state.toJson();
  }
}
