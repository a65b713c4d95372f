package io.cdcsink.debezium.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.config.Configuration;
import io.debezium.spi.storage.OffsetStore;
import io.debezium.spi.storage.OffsetStoreProvider;
import io.debezium.storage.kafka.KafkaConnectOffsetStoreAdapter;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's offsets, in memory only. They begin as the pipeline's checkpoint says, so that there
 * is one durable position and not two that could disagree.
 */
public final class SeededOffsets implements OffsetStoreProvider {
  /** The value for {@code offset.storage}. */
  public static final String NAME = "cdcsink";

  /** The property that holds the first offset as JSON. Without it there is none. */
  public static final String SEED = "cdcsink.offset";

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public OffsetStore create(Configuration configuration) {
    var json = new JsonConverter();
    json.configure(Map.of("schemas.enable", false), false);
    return new KafkaConnectOffsetStoreAdapter(new Store(configuration.getString(SEED)), json, json);
  }

  private static final class Store extends MemoryOffsetBackingStore {
    private final @Nullable String seed;

    Store(@Nullable String seed) {
      this.seed = seed;
    }

    /** The connector has one partition, whose key it alone knows. */
    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
      if (seed != null) {
        byte[] offset = seed.getBytes(UTF_8);
        executor.execute(() -> keys.forEach(key -> data.putIfAbsent(key, ByteBuffer.wrap(offset))));
      }
      return super.get(keys);
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connector) {
      return Set.of();
    }
  }
}
