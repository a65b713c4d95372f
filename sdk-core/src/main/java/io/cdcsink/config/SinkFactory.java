package io.cdcsink.config;

import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;

/** A kind of sink, for the items of {@code sinks}. */
public interface SinkFactory extends ConfigFactory {

  /** The keys that this kind adds under each of the sink's {@code tables}, such as a target. */
  default List<ConfigKey> tableKeys() {
    return List.of();
  }

  /**
   * Makes the sink.
   *
   * @param settings the value under {@link #key}
   * @param name what the sink's {@link Sink#name} must return
   * @param tables each table that the sink lists, with its settings; empty if it gets every table
   */
  Sink create(Setting settings, String name, Map<String, Section> tables);
}
