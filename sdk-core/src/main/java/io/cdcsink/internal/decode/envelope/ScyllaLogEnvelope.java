package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.DottedNames;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a ScyllaDB CDC log table. One write is a run of pre-images, deltas and post-images.
 */
public final class ScyllaLogEnvelope implements Envelope {
  private static final String LOG_SUFFIX = "_scylla_cdc_log";

  // The last one only, and never checkpointed, since it is a row's contents.
  private @Nullable ScyllaLogRow preImage;

  @Override
  public String name() {
    return "scylla-log";
  }

  @Override
  public boolean recognises(Message message) {
    return message.payload().has("cdc$operation");
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    var row = new ScyllaLogRow(message.asRow(Schema.none()));
    // Alternator marks the deletes that expiry makes with a minus.
    return switch (Fields.word(message.payload(), "cdc$operation")) {
      case "0" -> {
        preImage = row;
        yield List.of();
      }
      case "1" -> delta(message, row, Operation.UPDATE, state);
      case "2" -> delta(message, row, Operation.INSERT, state);
      case "3", "-3" -> delete(message, row);
      case "4", "-4" -> {
        if (!row.showsWholeKey()) {
          throw new BadChangeException(
              "a partition delete (cdc$operation 4) cannot be applied by key unless the table has no clustering columns. Delete rows by their whole key");
        }
        yield delete(message, row);
      }
      case "5", "6", "7", "8" ->
          throw new BadChangeException(
              "a range delete (cdc$operation 5 to 8) cannot be applied by key. Delete rows by their whole key");
      case "9" -> {
        state.learn(TopicState.Trait.SCYLLA_POST_IMAGES);
        yield List.of(start(message, row, Operation.UPDATE).after(row.all()).build());
      }
      default -> throw new BadChangeException("cdc$operation is not a number from 0 to 9");
    };
  }

  private List<Change> delete(Message message, ScyllaLogRow row) {
    return List.of(
        start(message, row, Operation.DELETE)
            .before(requireNonNullElse(before(row), row.touched()))
            .build());
  }

  private List<Change> delta(
      Message message, ScyllaLogRow row, Operation operation, TopicState state) {
    JsonSlice payload = message.payload();
    if (Fields.isTrue(payload, "cdc$end_of_batch")) {
      state.forget(TopicState.Trait.SCYLLA_POST_IMAGES);
    }
    String collection = row.collectionChangedInPart();
    if (collection != null) {
      if (state.has(TopicState.Trait.SCYLLA_POST_IMAGES) && payload.has("cdc$end_of_batch")) {
        return List.of(); // its post-image follows
      }
      throw new BadChangeException(
          "the delta changes some elements of the collection %s, which cannot be applied by column. Turn on the table's post-images"
              .formatted(collection));
    }
    boolean partial = !row.touchesEveryColumn();
    return List.of(
        start(message, row, operation)
            .after(partial ? row.touched() : row.all())
            .completeness(
                !partial
                    ? Completeness.WHOLE
                    : operation == Operation.INSERT
                        ? Completeness.PARTIAL_OR_NEW
                        : Completeness.PARTIAL)
            .build());
  }

  private Change.Builder start(Message message, ScyllaLogRow row, Operation operation) {
    boolean timed = message.hasOwnVersion() || message.payload().get("cdc$time") != null;
    return message
        .change(table(message), operation, message.version(row::version))
        .key(message.key(operation))
        .sourceTime(timed ? row.time() : null)
        .before(before(row))
        .metadata(row::logColumns);
  }

  private @Nullable Row before(ScyllaLogRow row) {
    return preImage != null && preImage.isOfSameWriteAndRow(row) ? preImage.touched() : null;
  }

  private static Table table(Message message) {
    Table log = DottedNames.ofTopic(message.record().topic());
    String name = log.name();
    return name.endsWith(LOG_SUFFIX)
        ? new Table(
            log.origin(), "", log.schema(), name.substring(0, name.length() - LOG_SUFFIX.length()))
        : log;
  }
}
