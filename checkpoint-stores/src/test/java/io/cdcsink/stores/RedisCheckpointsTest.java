package io.cdcsink.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RedisCheckpointsTest extends StoreTest {
  private final RedisServer redis = RedisServer.shared();

  @Override
  protected CheckpointStore newStore() {
    return RedisCheckpoints.of(redis.url());
  }

  @Override
  protected void damage(String pipeline, String partition) {
    redis.command("HSET", "cdcsink/checkpoints:" + pipeline, partition, "garbage");
  }

  @Test
  void aKeyOfAnotherTypeIsDamageThatAResetMends() {
    redis.command("SET", "cdcsink/checkpoints:" + name, "garbage");
    assertThatThrownBy(() -> use(newStore(), store -> store.load(name)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("damaged", name);

    var stored = use(newStore(), store -> store.reset(name, at(1)).then(store.load(name)));

    assertThat(stored).isEqualTo(at(1));
  }

  @Test
  void stopsWhereCheckpointsCanBeEvictedUnlessThatIsAccepted() {
    try (var cache =
        RedisServer.start(Map.of("maxmemory", "100mb", "maxmemory-policy", "allkeys-lru"))) {
      var store = RedisCheckpoints.of(cache.url());

      failureOf(store).hasMessageContainingAll("allkeys-lru", "acceptEviction");
      var stored = use(store.acceptEviction(), open -> open.load(name));
      assertThat(stored).isEmpty();
    }
  }

  @Test
  void takesTheUsersClient() {
    try (var client = RedisClient.create(redis.url())) {
      use(RedisCheckpoints.of(client), store -> store.save(name, at(4)));
    }

    assertThat(redis.command("HGET", "cdcsink/checkpoints:" + name, "p0"))
        .isEqualTo(at(4).get("p0").toJson());
  }

  @Test
  void speaksTlsWithTheDocumentedPermissionsAndOutlastsARestart() {
    String user = "app on >s3cret ~cdcsink/* +eval +evalsha +hgetall +hget +hset +del +info";
    try (var secured =
        RedisServer.startWithTls(
            Map.of("user", user, "appendonly", "yes", "appendfsync", "always"))) {
      var trusting =
          RedisCheckpoints.of(secured.url()).withCaCertificate(Certificate.loopback().pem());
      failureOf(trusting.withCredentials("app", "s3cret-typo"))
          .hasMessageContaining("user or password")
          .satisfies(error -> assertThat(traceOf(error)).doesNotContain("s3cret"));
      CheckpointStore store = trusting.withCredentials("app", "s3cret");
      store.open().then(store.reset(name, at(1))).then(store.save(name, at(2))).block();

      secured.kill();
      assertThatThrownBy(() -> store.save(name, at(3)).block())
          .isInstanceOf(UnavailableException.class);
      secured.restart();

      assertThat(store.load(name).block()).isEqualTo(at(2));
      store.close().block();
    }
  }
}
