package io.cdcsink.postgres.internal;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.SetupException;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.postgresql.api.PostgresqlConnection;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import reactor.core.publisher.Mono;

/**
 * Connects without the driver's {@code extra_float_digits} once a pooler, such as a stock
 * PgBouncer, has refused that parameter. The server's own setting must then print floats whole,
 * since a SET would not outlast a pooled transaction.
 */
final class PoolerFallback implements ConnectionFactory {
  private static final String REFUSAL = "unsupported startup parameter: extra_float_digits";
  private static final String PRINTS_FLOATS_WHOLE =
      """
      SELECT current_setting('extra_float_digits')::int
        >= CASE WHEN current_setting('server_version_num')::int >= 120000 THEN 1 ELSE 3 END""";

  private final PostgresqlConnectionFactory usual;
  private final PostgresqlConnectionFactory withoutParameter;
  private volatile boolean wasRefused;

  PoolerFallback(PostgresqlConnectionConfiguration.Builder configuration) {
    usual = new PostgresqlConnectionFactory(configuration.build());
    withoutParameter =
        new PostgresqlConnectionFactory(configuration.loopResources(StartupFilter.LOOPS).build());
  }

  @Override
  public Mono<? extends Connection> create() {
    return Mono.defer(
        () ->
            wasRefused
                ? createWithoutParameter()
                : usual
                    .create()
                    .onErrorResume(PoolerFallback::isRefusal, refusal -> createWithoutParameter()));
  }

  private static boolean isRefusal(Throwable error) {
    return String.valueOf(error.getMessage()).contains(REFUSAL)
        || (error.getCause() != null && isRefusal(error.getCause()));
  }

  private Mono<PostgresqlConnection> createWithoutParameter() {
    wasRefused = true;
    return withoutParameter.create().delayUntil(PoolerFallback::requireWholeFloats);
  }

  private static Mono<Void> requireWholeFloats(PostgresqlConnection connection) {
    return connection
        .createStatement(PRINTS_FLOATS_WHOLE)
        .execute()
        .flatMap(result -> result.map(row -> requireNonNull(row.get(0, Boolean.class))))
        .single()
        .filter(isWhole -> isWhole)
        .switchIfEmpty(
            Mono.error(
                () ->
                    new SetupException(
                        "PostgreSQL would round floats, and the pooler before it refuses extra_float_digits."
                            + " Run ALTER ROLE ... SET extra_float_digits = 3 for this user, and have the pooler reconnect.")))
        .then()
        .onErrorResume(error -> connection.close().then(Mono.error(error)));
  }

  @Override
  public ConnectionFactoryMetadata getMetadata() {
    return usual.getMetadata();
  }
}
