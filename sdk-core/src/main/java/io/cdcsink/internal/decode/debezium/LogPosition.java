package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeHashes;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.decode.version.Ties;
import io.cdcsink.internal.json.JsonSlice;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A change's place in its database's log. docs/formats.md gives each rule.
 *
 * @param id what is the same on every replay, if the version is not
 */
record LogPosition(Version version, @Nullable String id) {
  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("(\\p{XDigit}{8}):(\\p{XDigit}{8}):(\\p{XDigit}{4})");

  static LogPosition of(
      Connector connector, Event event, TopicState state, Supplier<ChangeHashes> rows) {
    if (!event.message().hasOwnVersion()) {
      return new LogPosition(Message.TO_BE_REPLACED, null);
    }
    return switch (connector) {
      // YugabyteDB can give a whole transaction one LSN.
      case POSTGRESQL ->
          RowImages.hasCells(event)
              ? postgres(event, state).withTieBreaker(event, state, rows)
              : postgres(event, state);
      case MYSQL -> mysql(event, state, rows);
      case SQL_SERVER -> sqlServer(event.source()).withTieBreaker(event, state, rows);
      case ORACLE -> oracle(event, state, rows);
      // Without that field, a transaction's events cannot be recognised.
      case MONGODB ->
          event.source().has("txnNumber")
              ? mongo(event)
              : mongo(event).withTieBreaker(event, state, rows);
      case SCYLLA -> scylla(event);
      case UNKNOWN ->
          throw new BadChangeException(
              "the record has no version: it needs a known connector's log position, such as source.lsn, or a top-level version."
                  + " Its source has the fields %s. Or take the version from the offset, a header or a column"
                      .formatted(Fields.names(event.source())));
    };
  }

  /** Above the earlier changes of its key that came with the same version. */
  private LogPosition withTieBreaker(Event event, TopicState state, Supplier<ChangeHashes> rows) {
    if (event.operation() == Operation.SNAPSHOT) {
      return this;
    }
    Ties.Place place = state.ties().place(version, 0, rows.get());
    return new LogPosition(
        place.after(version), id == null ? place.id(version) : id + place.idSuffix());
  }

  private static LogPosition postgres(Event event, TopicState state) {
    var position = PostgresPosition.of(event.source());
    return new LogPosition(
        position.version(event.operation(), event.source(), event.handledAt(), state),
        Long.toUnsignedString(position.lsn()));
  }

  /** MariaDB 11.4 and compression give a transaction's events one pos, and each starts at row 0. */
  private static LogPosition mysql(Event event, TopicState state, Supplier<ChangeHashes> rows) {
    JsonSlice source = event.source();
    boolean read = event.operation() == Operation.SNAPSHOT || event.isFromInitialSnapshot();
    if (read && Fields.textOrEmpty(source, "file").isEmpty()) {
      return thenArrival(Version.of("binlog", 0, 0, 0), event); // Flink CDC and SeaTunnel
    }
    Version position =
        Version.of(
            "binlog",
            Fields.binlogNumber(required(source, "file"), "source.file"),
            Fields.number(required(source, "pos"), "source.pos"),
            event.isFromInitialSnapshot() ? 0 : 1);
    long row = Fields.numberOrZero(source, "row");
    // An insert ranks above the delete of the same row, which together with it is a change of key.
    boolean insert = event.operation() == Operation.INSERT;
    Ties.Place place =
        read || event.totalOrder() != 0
            ? Ties.Place.FIRST
            : state.ties().place(position, 2 * row + (insert ? 1 : 0), rows.get());
    Version stated = position.followedBy(event.totalOrder(), row);
    Version version = place.event() == 0 ? stated : position.followedBy(place.event(), row);
    return insert
        ? new LogPosition(version.followedBy(0), stated.encode() + place.idSuffix())
        : new LogPosition(version, place.id(stated));
  }

  private static LogPosition sqlServer(JsonSlice source) {
    long[] commit = lsn(required(source, "commit_lsn"), "source.commit_lsn");
    String change = source.text("change_lsn");
    Version version =
        Version.of("mssql", commit)
            .followedBy(change == null ? new long[commit.length] : lsn(change, "source.change_lsn"))
            .followedBy(Fields.numberOrZero(source, "event_serial_no"));
    return new LogPosition(version, null);
  }

  private static long[] lsn(String text, String name) {
    Matcher lsn = SQL_SERVER_LSN.matcher(text);
    if (!lsn.matches()) {
      throw new BadChangeException(name + " is not an LSN such as 00000027:00000758:0003");
    }
    return IntStream.rangeClosed(1, 3)
        .mapToLong(part -> Long.parseLong(lsn.group(part), 16))
        .toArray();
  }

  private static LogPosition oracle(Event event, TopicState state, Supplier<ChangeHashes> rows) {
    JsonSlice source = event.source();
    long scn = Fields.number(required(source, "scn"), "source.scn");
    if (event.isFromInitialSnapshot()) {
      return new LogPosition(Version.of("scn", scn, 0), null);
    }
    long commit =
        source.get("commit_scn") == null ? scn : Fields.requiredNumber(source, "commit_scn");
    Version version = Version.of("scn", commit, 1, scn);
    long order =
        source.get("txSeq") == null ? event.totalOrder() : Fields.requiredNumber(source, "txSeq");
    return order == 0
        ? thenArrival(version, event)
        : new LogPosition(version.followedBy(order), null).withTieBreaker(event, state, rows);
  }

  /** The events of a transaction share their time and ord. */
  private static LogPosition mongo(Event event) {
    JsonSlice source = event.source();
    String ord = required(source, "ord");
    Version version =
        Version.of(
            "mongo",
            Fields.number(required(source, "ts_ms"), "source.ts_ms"),
            ord.equals("-1")
                ? 0
                : Fields.number(ord, "source.ord"), // -1 before any position is known
            event.isFromInitialSnapshot() ? 0 : 1);
    return event.totalOrder() == 0 && source.get("txnNumber") != null
        ? thenArrival(version, event)
        : new LogPosition(version.followedBy(event.totalOrder()), null);
  }

  private static LogPosition scylla(Event event) {
    return thenArrival(
        Version.of("scylla", Fields.number(required(event.source(), "ts_us"), "source.ts_us")),
        event);
  }

  private static LogPosition thenArrival(Version version, Event event) {
    JsonSlice payload = event.message().payload();
    JsonSlice contents = payload.has("op") ? payload.get("after") : payload;
    return new LogPosition(
        version.followedBy(Arrival.of(event.message().record())), ChangeIds.of(version, contents));
  }

  private static String required(JsonSlice source, String name) {
    String text = source.text(name);
    if (text == null) {
      throw new BadChangeException(
          "the record has no version: source." + name + " is missing or null");
    }
    return text;
  }
}
