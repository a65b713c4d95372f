package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.format.Decoder;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import reactor.core.publisher.Mono;

/** Decodes the log's records. Its state is the offset after the last record that it decoded. */
final class LogDecoder implements Decoder {

  private final World world;
  private final Instance instance;
  private String state;

  LogDecoder(World world, Instance instance, String state) {
    this.world = world;
    this.instance = instance;
    this.state = state;
  }

  @Override
  public Mono<Void> prepare(List<SourceRecord> records) {
    return world.chance.percent(10) ? world.registry.run(instance, () -> {}) : Mono.empty();
  }

  @Override
  public List<Change> decode(SourceRecord record) {
    Log.Entry entry = world.log.entryOf(record);
    world.checkers.forEach(checker -> checker.decoded(instance, entry, state));
    if (entry.garbage()) {
      throw Destination.BAD;
    }
    state = String.valueOf(record.offset() + 1);
    return entry.events().stream().map(Event::change).toList();
  }

  @Override
  public String state() {
    return state;
  }
}
