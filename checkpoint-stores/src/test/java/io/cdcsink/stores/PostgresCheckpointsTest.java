package io.cdcsink.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.ConnectionFactories;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class PostgresCheckpointsTest extends StoreTest {
  private static final PostgresDatabase database = PostgresServer.shared().newDatabase();

  @Override
  protected CheckpointStore newStore() {
    return PostgresCheckpoints.of(database.url());
  }

  @Override
  protected void damage(String pipeline, String partition) {
    database.execute(
        "UPDATE cdcsink.checkpoints SET checkpoint = 'garbage' WHERE pipeline = '"
            + pipeline
            + "'");
  }

  @Test
  void aPositionThatDisagreesWithItsCheckpointIsDamage() {
    use(newStore(), store -> store.save(name, at(4)));
    database.execute(
        "UPDATE cdcsink.checkpoints SET position = 99 WHERE pipeline = '" + name + "'");

    assertThatThrownBy(() -> use(newStore(), store -> store.load(name)))
        .hasMessageContainingAll("damaged", name);
  }

  @Test
  void instancesThatStartTogetherAllFindTheTable() {
    PostgresDatabase empty = PostgresServer.shared().newDatabase();

    Flux.range(0, 6)
        .flatMap(
            i -> {
              CheckpointStore store = PostgresCheckpoints.of(empty.url());
              return store.open().then(store.save("p" + i, at(i))).then(store.close());
            })
        .blockLast();

    assertThat(empty.query("TABLE cdcsink.checkpoints")).hasSize(6);
  }

  @Test
  void leavesTheUsersPoolOpenAndClean() {
    var pool =
        new ConnectionPool(
            ConnectionPoolConfiguration.builder(ConnectionFactories.get("r2dbc:" + database.url()))
                .maxSize(1)
                .build());
    CheckpointStore store = PostgresCheckpoints.of(pool);

    assertThatThrownBy(() -> use(store, open -> open.save("no NUL \0 in text", at(1))))
        .isInstanceOf(CdcException.class);
    var stored = use(store, open -> open.save(name, at(4)).then(open.load(name)));

    assertThat(stored).isEqualTo(at(4));
    assertThat(pool.isDisposed()).isFalse();
    pool.dispose();
  }

  @Test
  void overTlsItNamesWhatIsWrongAndOutlastsARestart() {
    try (var server = PostgresServer.startSecured(Map.of())) {
      PostgresDatabase secured = server.newDatabase();
      secured.execute("CREATE ROLE app LOGIN PASSWORD 's3cret+/'");
      String url =
          "postgresql://app:s3cret+%2F@"
              + server.address()
              + "/"
              + secured.name()
              + "?sslmode=verify-full";
      String trusting = url + "&sslrootcert=" + Certificate.loopback().pem();
      Map.of(
              url,
              "sslrootcert",
              url + "&sslrootcert=missing.pem",
              "missing.pem",
              trusting.replace("%2F", ""),
              "password authentication failed",
              trusting.replace(secured.name(), "nowhere"),
              "\"nowhere\" does not exist",
              trusting,
              "permission denied")
          .forEach(
              (wrong, cause) ->
                  failureOf(PostgresCheckpoints.of(wrong))
                      .hasMessageContaining(cause)
                      .satisfies(error -> assertThat(traceOf(error)).doesNotContain("s3cret")));

      use(PostgresCheckpoints.of(secured.jdbcUrl()), store -> store.save(name, at(1)));
      secured.execute(
          "GRANT USAGE ON SCHEMA cdcsink TO app; GRANT SELECT ON cdcsink.checkpoints TO app");
      assertThatThrownBy(() -> use(PostgresCheckpoints.of(trusting), store -> Mono.empty()))
          .hasMessageContaining("permission denied for table");
      secured.execute("GRANT INSERT, UPDATE ON cdcsink.checkpoints TO app");
      CheckpointStore store = PostgresCheckpoints.of(trusting);
      store.open().then(store.save(name, at(2))).block();

      server.kill();
      assertThatThrownBy(() -> store.save(name, at(3)).block())
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining(server.address());
      server.restart();

      assertThat(store.load(name).block()).isEqualTo(at(2));
      store.close().block();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://app:s3cret@db/x",
        "postgresql://app:s3cret/x@db/x",
        "postgresql://app:s3cret",
        "postgresql://app:s3cret%@db/x"
      })
  void refusesABadUrlWithoutQuotingIt(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PostgresCheckpoints.of(url))
        .withNoCause()
        .withMessageNotContaining("s3cret");
  }
}
