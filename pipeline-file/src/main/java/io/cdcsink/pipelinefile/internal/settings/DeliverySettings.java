package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.COUNT;
import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.SIZE;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.Branch;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** The {@code delivery} and {@code dedupe} keys, of the pipeline or of one sink. */
final class DeliverySettings {
  private record Option(ConfigKey key, BiFunction<Delivery, Setting, Delivery> setter) {}

  private static final List<Option> OPTIONS =
      List.of(
          new Option(
              new ConfigKey("lanes", COUNT, "Batches in flight for each sink."),
              (d, value) -> d.withLanes(value.count())),
          new Option(
              new ConfigKey("batchRecords", COUNT, "The most changes in one batch."),
              (d, value) -> d.withBatch(value.count(), d.batchBytes())),
          new Option(
              new ConfigKey("batchBytes", SIZE, "The most bytes in one batch."),
              (d, value) -> d.withBatch(d.batchRecords(), value.size())),
          new Option(
              new ConfigKey(
                  "bufferRecords", COUNT, "The most changes that a sink may have unfinished."),
              (d, value) -> d.withBuffer(value.count(), d.bufferBytes())),
          new Option(
              new ConfigKey("bufferBytes", SIZE, "The most bytes that a sink may have unfinished."),
              (d, value) -> d.withBuffer(d.bufferRecords(), value.size())),
          new Option(
              new ConfigKey("firstBackoff", DURATION, "The wait after a first failure."),
              (d, value) ->
                  d.withBackoff(
                      value.duration(),
                      Collections.max(List.of(value.duration(), d.maxBackoff())))),
          new Option(
              new ConfigKey("maxBackoff", DURATION, "The longest wait after a failure."),
              (d, value) ->
                  d.withBackoff(
                      Collections.min(List.of(value.duration(), d.firstBackoff())),
                      value.duration())),
          new Option(
              new ConfigKey("attempts", COUNT, "Tries of a change before its dead letter."),
              (d, value) -> d.withAttempts(value.count())),
          new Option(
              new ConfigKey("writeTimeout", DURATION, "A longer write counts as an outage."),
              (d, value) -> d.withWriteTimeout(value.duration())),
          new Option(
              new ConfigKey(
                  "outageLimit",
                  DURATION,
                  "After an outage this long, changes become dead letters."),
              (d, value) -> d.withOutageLimit(value.duration())));

  static final ConfigKey DEDUPE =
      new ConfigKey("dedupe", FLAG, "Drops replayed and stale changes before they cost a write.");
  static final ConfigKey DELIVERY =
      new ConfigKey(
          "delivery",
          sectionOf(OPTIONS.stream().map(Option::key).toList()),
          "Batches, buffers and retries.");

  private DeliverySettings() {}

  /**
   * A branch to the sink, with the sections' settings. A later section overrides an earlier one.
   */
  static Branch branchTo(Sink sink, Section... sections) {
    Delivery delivery = sink.defaultDelivery();
    boolean dedupe = true;
    for (Section section : sections) {
      delivery = read(section, delivery);
      dedupe = section.optional("dedupe").map(Setting::flag).orElse(dedupe);
    }
    Branch branch = Branch.to(sink).delivery(delivery);
    return dedupe ? branch.dedupe() : branch;
  }

  private static Delivery read(Section parent, Delivery inherited) {
    Optional<Section> section = parent.optional("delivery").map(Setting::section);
    Delivery delivery = inherited;
    for (Option option : OPTIONS) {
      Delivery before = delivery;
      delivery =
          section
              .flatMap(given -> given.optional(option.key().name()))
              .map(value -> value.check(() -> option.setter().apply(before, value)))
              .orElse(before);
    }
    return delivery;
  }
}
