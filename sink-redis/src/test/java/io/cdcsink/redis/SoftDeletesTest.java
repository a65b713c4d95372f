package io.cdcsink.redis;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.internal.SoftDeleteContract;
import io.cdcsink.testkit.server.RedisServer;
import java.util.Map;
import org.junit.jupiter.api.Nested;

class SoftDeletesTest {
  private static final RedisServer redis = RedisServer.shared();

  @Nested
  class AsJson extends SoftDeleteContract.WithCopy {
    @Override
    protected Sink newSink() {
      return RedisSink.builder(redis.url()).build();
    }

    @Override
    protected Map<String, Row> readBack() {
      return redis.rows(table);
    }
  }

  @Nested
  class AsHash extends AsJson {
    @Override
    protected Sink newSink() {
      return RedisSink.builder(redis.url()).asHash().build();
    }
  }
}
