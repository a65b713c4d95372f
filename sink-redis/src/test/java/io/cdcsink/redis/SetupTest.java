package io.cdcsink.redis;

import static io.cdcsink.redis.Runs.deliver;
import static io.cdcsink.redis.Runs.failureOf;
import static io.cdcsink.redis.Runs.logOf;
import static io.cdcsink.redis.Runs.newTable;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetupTest {
  private static final String PASSWORD = "s3cret/+#pw";
  private static final String ENCODED = "s3cret%2F+%23pw";

  /** As docs/redis.md lists them. */
  private static final String COMMANDS =
      "+eval +evalsha +get +mget +set +mset +del +exists +type +scan +info";

  @AutoClose
  private static final RedisServer secured =
      RedisServer.startWithTls(Map.of("requirepass", PASSWORD));

  private final String table = newTable();
  private final String plainUrl = "redis://" + secured.address();

  @Test
  void speaksTlsWithAPassword() {
    deliver(
        RedisSink.builder(secured.url().replace("//", "//:" + ENCODED + "@"))
            .caCertificate(Certificate.loopback().pem())
            .build(),
        insert(table, 1));

    assertThat(secured.rows(table)).containsKey("1");
  }

  @Test
  void namesWhatIsWrongWithTls() {
    failureOf(RedisSink.builder(secured.url()).build()).hasMessageContaining("caCertificate");
    failureOf(RedisSink.builder(secured.url()).caCertificate(Path.of("missing.pem")).build())
        .hasMessageContaining("missing.pem");
    failureOf(RedisSink.builder(secured.url().replace("rediss", "redis")).build())
        .hasMessageContaining("rediss://");
  }

  @Test
  void namesAWrongOrMissingPassword() {
    failureOf(RedisSink.builder(plainUrl).build()).hasMessageContaining("needs a password");
    failureOf(RedisSink.builder(plainUrl).credentials("default", "wrong").build())
        .hasMessageContainingAll(secured.address(), "refused the user or password");
  }

  @Test
  void namesAWrongAddressOrDatabase() {
    RedisServer gone = RedisServer.start(Map.of());
    gone.close();

    failureOf(RedisSink.builder(gone.url()).build())
        .hasMessageContainingAll(gone.address(), "refused");
    failureOf(RedisSink.builder(RedisServer.shared().url() + "/99").build())
        .hasMessageContaining("no such database");
  }

  @Test
  void namesAServerThatNeverAnswers() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      failureOf(RedisSink.builder("redis://127.0.0.1:" + silent.getLocalPort()).build())
          .hasMessageContaining("did not answer");
    }
  }

  @Test
  void reachesASentinelThatHasAPassword() {
    try (var primary = RedisServer.start(Map.of());
        var sentinel =
            RedisServer.startSentinel("shop", primary, Map.of("requirepass", PASSWORD))) {
      String url = sentinel.url().replace("#", "?sentinelPassword=" + ENCODED + "#");

      deliver(RedisSink.builder(url).build(), insert(table, 1));

      assertThat(primary.rows(table)).containsKey("1");
      failureOf(RedisSink.builder(sentinel.url()).build()).hasMessageContaining("needs a password");
      failureOf(RedisSink.builder(url + "-typo").build())
          .hasMessageContaining("primary of that name");
      failureOf(RedisSink.builder("redis://:" + ENCODED + "@" + sentinel.address()).build())
          .hasMessageContaining("redis-sentinel://");
    }
  }

  @Test
  void theDocumentedPermissionsAreEnough() {
    String keys = "~cdcsink/* ~" + table + ":* ";
    TestChange partial = update(table, 2).at(4).with("a", null).with("b", TestChange.UNCHANGED);
    Duration ttl = Duration.ofHours(1);

    for (RedisSink.Builder builder :
        List.of(
            asUser(keys + COMMANDS), asUser(keys + COMMANDS + " +hset +hdel +pexpire").asHash())) {
      deliver(
          builder.ttl(ttl).build(),
          insert(table, 1),
          truncate(table).at(2),
          insert(table, 2).at(3));
      deliver(builder.build(), partial);
      assertThat(secured.rows(table)).containsOnlyKeys("2");
      secured.command("FLUSHALL");
    }
  }

  @Test
  void theDocumentedPermissionsAreEnoughOnACluster() {
    RedisCluster cluster = RedisCluster.shared();
    String user =
        "ACL SETUSER %1$s on >pw ~cdcsink/* ~%1$s:* %2$s +cluster|nodes".formatted(table, COMMANDS);
    cluster.nodes().forEach(node -> node.command(user.split(" ", -1)));

    deliver(
        RedisSink.builder(cluster.url()).credentials(table, "pw").build(),
        IntStream.range(0, 30).mapToObj(id -> insert(table, id)).toArray(TestChange[]::new));

    assertThat(cluster.rows(table)).hasSize(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"EVAL", "EVALSHA", "MSET", "DEL", "SCAN"})
  void namesAMissingPermissionAtTheStart(String command) {
    failureOf(asUser("~* " + COMMANDS + " -" + command).build())
        .hasMessageContaining("the command " + command + ".");
  }

  @Test
  void showsNoPasswordKeyOrRow() {
    var shown = new StringWriter();
    TestChange change = insert(table, "private-key").with("name", "private-row");
    List<RedisSink.Builder> wrong =
        List.of(
            asUser("~cdcsink/* " + COMMANDS),
            RedisSink.builder("redis://nobody:" + ENCODED + "@" + secured.address()),
            RedisSink.builder(secured.url().replace("//", "//:" + ENCODED + "@")));

    String log =
        logOf(
            () ->
                wrong.forEach(
                    builder ->
                        failureOf(builder.build(), change)
                            .actual()
                            .printStackTrace(new PrintWriter(shown))));

    assertThat(shown + log).contains("denies this user a key").doesNotContain("s3cret", "private-");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost:6379",
        "http://:s3cret@localhost",
        "redis://:s3cret/1@localhost",
        "redis://:s3cret#x@localhost",
        "redis://:s3cret x@localhost",
        "redis://user:s3cret",
        "redis://:s3cret@localhost:99999",
        "redis://:s3cret@localhost/db",
        "redis-sentinel://:s3cret@localhost:26379"
      })
  void refusesABadUrlWithoutQuotingIt(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisSink.builder(url))
        .withNoCause()
        .withMessageNotContaining("s3cret");
  }

  @Test
  void refusesBadOptions() {
    var builder = RedisSink.builder("redis://localhost");

    assertThatIllegalArgumentException().isThrownBy(() -> builder.target("{table}:{di}"));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.ttl(Duration.ZERO));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.tombstoneRetention(Duration.ofDays(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.caCertificate(Path.of("ca.pem")));
  }

  @Test
  void stopsWhenEvictionCanRemoveGuardsUnlessThatIsAccepted() {
    try (var redis = RedisServer.start(Map.of("maxmemory", "100mb"))) {
      Sink lasting = RedisSink.builder(redis.url()).build();
      Sink expiring = RedisSink.builder(redis.url()).ttl(Duration.ofHours(1)).build();
      deliver(expiring);

      redis.command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
      deliver(lasting);
      failureOf(expiring).hasMessageContainingAll("volatile-lru", "acceptEviction");

      redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
      failureOf(lasting).hasMessageContainingAll("allkeys-lfu", "evict guards");

      Sink cache = RedisSink.builder(redis.url()).acceptEviction().build();
      var source = MemorySource.of(insert(table, 1));
      CdcPipeline.from(source).to(cache).run().block();
      redis.command("FLUSHALL");
      assertThat(CdcPipeline.from(source).to(cache).run().block().records())
          .as("no refill")
          .isZero();

      redis.command("CONFIG", "SET", "maxmemory", "0");
      deliver(lasting);
    }
    assertThat(logOf(() -> deliver(asUser("~* " + COMMANDS + " -info").build())))
        .contains("Cannot tell whether");
  }

  @Test
  void borrowsTheUsersClientsAndLeavesThemOpen() {
    RedisCluster cluster = RedisCluster.shared();
    try (var single = RedisClient.create(RedisServer.shared().url());
        var clustered = RedisClusterClient.create(cluster.url())) {
      for (Sink sink :
          List.of(RedisSink.builder(single).build(), RedisSink.builder(clustered).build())) {
        deliver(sink, insert(table, 1));
        deliver(sink, insert(table, 2));
      }
    }

    assertThat(RedisServer.shared().rows(table)).containsOnlyKeys("1", "2");
    assertThat(cluster.rows(table)).containsOnlyKeys("1", "2");
  }

  @Test
  void leavesNoConnectionBehind() {
    try (var redis = RedisServer.start(Map.of())) {
      deliver(RedisSink.builder(redis.url()).build(), insert(table, 1));

      await()
          .until(
              () -> redis.command("INFO", "clients").toString().contains("connected_clients:1\r"));
    }
  }

  private RedisSink.Builder asUser(String rules) {
    String user = newTable();
    secured.command(("ACL SETUSER " + user + " on >" + PASSWORD + " " + rules).split(" ", -1));
    return RedisSink.builder(plainUrl).credentials(user, PASSWORD);
  }
}
