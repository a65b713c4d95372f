package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.Published;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the Kafka sink publishes: a change with the key, types and version that it already has. */
public final class PublishedEnvelope implements Envelope {
  private static final Header SIGN = Header.of(Published.NAME, "");
  private static final List<Header> SIGN_ALONE = List.of(SIGN);

  private final PublishedRows keys = new PublishedRows();
  private final PublishedRows oldRows = new PublishedRows();
  private final PublishedRows newRows = new PublishedRows();

  @Override
  public String name() {
    return Published.NAME;
  }

  @Override
  public boolean recognises(Message message) {
    return message.payload().has(Published.NAME);
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice json = message.payload();
    long format = Fields.requiredNumber(json, Published.NAME);
    if (format > Published.FORMAT) {
      throw new SetupException(
          "A published change has format %d, and this release reads up to %d. Upgrade cdcsink."
              .formatted(format, Published.FORMAT));
    }
    Version version = message.version(() -> version(json));
    boolean schemaless = Fields.isTrue(json, "schemaless");
    JsonSlice types = Fields.object(json, "types");
    JsonSlice oldTypes = json.has("beforeTypes") ? Fields.object(json, "beforeTypes") : types;
    return List.of(
        Change.builder(state.intern(table(json)), Fields.operation(json, "change"), version)
            .key(key(json))
            .sourceTime(Fields.epochTime(json))
            .transactionId(json.text("transaction"))
            .before(oldRows.read(Fields.object(json, "before"), oldTypes, schemaless))
            .after(newRows.read(Fields.object(json, "after"), types, schemaless))
            .headers(signed(message.record().headers()))
            .metadata(() -> metadata(json, version))
            .build());
  }

  private static Version version(JsonSlice json) {
    try {
      return Version.decode(Fields.required(json, "version").text());
    } catch (IllegalArgumentException e) {
      throw new BadChangeException("version is not one that cdcsink wrote");
    }
  }

  private static Table table(JsonSlice json) {
    JsonSlice table = Fields.required(json, "table");
    return new Table(
        Fields.textOrEmpty(table, "origin"),
        Fields.textOrEmpty(table, "database"),
        Fields.textOrEmpty(table, "schema"),
        Fields.textOrEmpty(table, "name"));
  }

  private Key key(JsonSlice json) {
    JsonSlice key = json.get("key");
    if (key == null) {
      return Key.none();
    }
    return key.isObject()
        ? Key.of(requireNonNull(keys.read(key, Fields.object(json, "keyTypes"), true)))
        : Key.ofText(key.text());
  }

  /** The sign tells the pipeline that the key and the version are final. */
  private static List<Header> signed(List<Header> headers) {
    return headers.isEmpty()
        ? SIGN_ALONE
        : Stream.concat(
                Stream.of(SIGN), headers.stream().filter(h -> !h.name().equals(Published.NAME)))
            .toList();
  }

  /** A sink may ask which connector encoded the values that have no type. */
  private static Row metadata(JsonSlice json, Version version) {
    String connector =
        switch (version.scheme()) {
          case "pg" -> "postgresql";
          case "binlog" -> "mysql";
          default -> version.scheme();
        };
    return Row.empty()
        .with("op", json.text("change"))
        .with("source", Map.of("connector", connector));
  }
}
