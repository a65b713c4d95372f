package io.cdcsink.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.Recogniser;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.debezium.DebeziumEnvelope;
import io.cdcsink.internal.decode.debezium.MongoChanges;
import io.cdcsink.internal.decode.record.ConnectJson;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.record.RecordKeys;
import io.cdcsink.internal.decode.record.SharedSchemaRecord;
import io.cdcsink.internal.shared.Published;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps common to all JSON envelopes: unwrapping schemas, recognition, and null values. */
final class JsonDecoder implements Decoder {
  private final List<Envelope> envelopes;
  private final Recogniser recogniser;
  private final TopicState state;
  private final boolean ownVersions;
  private final ConnectJson keys = new ConnectJson();
  private final ConnectJson values = new ConnectJson();
  private @Nullable Envelope lastEnvelope;

  JsonDecoder(List<Envelope> envelopes, TopicState state, boolean ownVersions) {
    this.envelopes = envelopes;
    this.recogniser = new Recogniser(envelopes);
    this.state = state;
    this.ownVersions = ownVersions;
  }

  @Override
  public List<Change> decode(SourceRecord record) {
    ConnectJson.Payload value =
        record instanceof SharedSchemaRecord shared ? values.read(shared) : read(record.value());
    if (value == null || value.json().isNull()) {
      return decodeNull(record);
    }
    if (!value.json().isObject()) {
      throw new BadChangeException("the value is not a JSON object");
    }
    if (DebeziumEnvelope.isBookkeeping(value.json())) {
      return List.of();
    }
    var message = new Message(record, value, keys, ownVersions);
    Envelope envelope = recogniser.envelopeOf(message);
    List<Change> changes = decode(envelope, message);
    lastEnvelope = envelope;
    if (!changes.isEmpty()) {
      state.saw(changes.get(changes.size() - 1), record.key());
    }
    return changes;
  }

  private List<Change> decode(Envelope envelope, Message message) {
    try {
      return envelope.decode(message, state);
    } catch (BadChangeException e) {
      if (envelope.recognises(message)) {
        throw e;
      }
      throw new BadChangeException(
          "%s. It has the fields %s, and format is set to %s"
              .formatted(e.getMessage(), Fields.names(message.payload()), envelope.name()),
          e.detail());
    }
  }

  private ConnectJson.@Nullable Payload read(byte @Nullable [] value) {
    if (value == null) {
      return null;
    }
    if (value.length > 0 && value[0] == 0) {
      throw new BadChangeException(
          "the value is not JSON: it starts with a zero byte, as a schema registry's records do. For Avro, set the format's registry (in Java, use format-avro)");
    }
    if (value.length > 0 && value[0] == '[') {
      throw new BadChangeException(
          "the value starts a JSON array. Write one object to a record, or to a line of a file");
    }
    return values.read(value);
  }

  /** After its key's delete, a null value only marks it for compaction. Alone, it is the delete. */
  private List<Change> decodeNull(SourceRecord record) {
    String published = Header.find(record.headers(), Published.NAME);
    if (published != null) {
      return decodeHeader(record, published);
    }
    byte[] key = record.key();
    if (key == null || state.justDeleted(key)) {
      return List.of();
    }
    Change.Builder delete =
        envelopes.size() == 1
            ? envelopes.get(0).loneNull(record, state)
            : state.deleteAfterPrevious(record);
    if (delete == null) {
      return List.of();
    }
    if (!ownVersions) {
      delete.logPosition(null); // its id comes from the version that it will be given
    }
    Key written = RecordKeys.read(key, keys);
    delete.key(state.has(TopicState.Trait.MONGO_KEYS) ? MongoChanges.key(written) : written);
    state.sawLoneNull(key);
    return List.of(delete.headers(record.headers()).build());
  }

  /** The Kafka sink's null values carry a delete in a header, or else are no change at all. */
  private List<Change> decodeHeader(SourceRecord record, String envelope) {
    if (!envelope.startsWith("{")) {
      return List.of();
    }
    var whole =
        new SourceRecord(
            record.topic(),
            record.offset(),
            record.key(),
            envelope.getBytes(UTF_8),
            record.headers(),
            record.origin());
    return decode(whole).stream().filter(change -> change.operation() == Operation.DELETE).toList();
  }

  @Override
  public @Nullable String state() {
    return state.toJson();
  }

  @Override
  public @Nullable String formatName() {
    return lastEnvelope == null ? null : lastEnvelope.name();
  }
}
