package io.cdcsink.format;

import java.util.List;

/** The ready-made JSON formats. Each reads records with or without Kafka Connect's schemas. */
public final class Formats {
  private Formats() {}

  /** Recognises each record's envelope. A pipeline's default. */
  public static Format auto() {
    return reading(List.of(new VersionedEnvelope(), new DebeziumEnvelope()));
  }

  /** Debezium's envelope. */
  public static Format debezium() {
    return reading(List.of(new DebeziumEnvelope()));
  }

  /** A Debezium-like envelope with its log position in a top-level {@code version}. */
  public static Format versioned() {
    return reading(List.of(new VersionedEnvelope()));
  }

  private static Format reading(List<Envelope> envelopes) {
    return (topic, state) -> new JsonDecoder(envelopes, TopicState.parse(state));
  }
}
