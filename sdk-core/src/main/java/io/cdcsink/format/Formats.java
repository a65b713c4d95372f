package io.cdcsink.format;

import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.debezium.DebeziumEnvelope;
import io.cdcsink.internal.decode.debezium.FlattenedEnvelope;
import io.cdcsink.internal.decode.debezium.VersionedEnvelope;
import io.cdcsink.internal.decode.envelope.CanalEnvelope;
import io.cdcsink.internal.decode.envelope.GeodeEnvelope;
import io.cdcsink.internal.decode.envelope.MaxwellEnvelope;
import io.cdcsink.internal.decode.envelope.PlainEnvelope;
import io.cdcsink.internal.decode.envelope.PublishedEnvelope;
import io.cdcsink.internal.decode.envelope.ScyllaLogEnvelope;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The ready-made JSON formats. Each reads records with or without Kafka Connect's schemas, and can
 * take its versions from elsewhere: see {@link Format#versionFrom}. They are safe to share between
 * threads and pipelines.
 */
public final class Formats {
  private static final List<Supplier<Envelope>> ENVELOPES =
      List.of(
          DebeziumEnvelope::new,
          VersionedEnvelope::new,
          FlattenedEnvelope::flattened,
          FlattenedEnvelope::bareRows,
          PlainEnvelope::new,
          GeodeEnvelope::new,
          ScyllaLogEnvelope::new,
          MaxwellEnvelope::new,
          CanalEnvelope::new,
          PublishedEnvelope::new);

  private Formats() {}

  /**
   * Recognises each record as any of the other formats but {@link #rows()}. A pipeline's default.
   */
  public static Format auto() {
    return new JsonFormat(ENVELOPES, null);
  }

  /**
   * Debezium's envelope, from PostgreSQL, MySQL, MariaDB, SQL Server, Oracle, MongoDB or ScyllaDB.
   */
  public static Format debezium() {
    return named("debezium");
  }

  /** A Debezium-like envelope with its log position in a top-level {@code version}. */
  public static Format versioned() {
    return named("versioned");
  }

  /**
   * Rows as Debezium's {@code ExtractNewRecordState} leaves them. Ordered by their log position if
   * they have one and {@code __deleted}, else by offset.
   */
  public static Format flattened() {
    return named("flattened");
  }

  /**
   * Each value is a whole row, and a null value a delete. The topic names the table. Ordered by
   * offset.
   */
  public static Format rows() {
    return named("rows");
  }

  /** {@code operation}, {@code table}, {@code before}, {@code after} and {@code timestamp}. */
  public static Format plain() {
    return named("plain");
  }

  /** The node and edge events of the Geode graph database. */
  public static Format geode() {
    return named("geode");
  }

  /** The rows of a ScyllaDB CDC log table. The topic names the table. */
  public static Format scyllaLog() {
    return named("scylla-log");
  }

  /** Maxwell's JSON. */
  public static Format maxwell() {
    return named("maxwell");
  }

  /** Canal's flat messages. */
  public static Format canal() {
    return named("canal");
  }

  /** The changes that a pipeline's Kafka sink has published. */
  public static Format cdcsink() {
    return named("cdcsink");
  }

  /**
   * The format that a setting names, in any letter case: auto, debezium, versioned, flattened,
   * rows, plain, geode, scylla-log, maxwell, canal or cdcsink.
   *
   * @throws IllegalArgumentException if it is none of them, listing them
   */
  public static Format named(String name) {
    if (name.equalsIgnoreCase("auto")) {
      return auto();
    }
    for (Supplier<Envelope> envelope : ENVELOPES) {
      if (envelope.get().name().equalsIgnoreCase(name)) {
        return new JsonFormat(List.of(envelope), null);
      }
    }
    throw new IllegalArgumentException(
        "Unknown format '" + name + "'. Use one of " + String.join(", ", names()));
  }

  private static List<String> names() {
    return Stream.concat(Stream.of("auto"), ENVELOPES.stream().map(e -> e.get().name())).toList();
  }
}
