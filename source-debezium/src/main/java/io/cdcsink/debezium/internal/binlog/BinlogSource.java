package io.cdcsink.debezium.internal.binlog;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.database.internal.table.JdbcSession;
import io.cdcsink.debezium.internal.database.EmbeddedPostgres;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.database.SourceDatabase;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A MySQL or MariaDB server's log as a source.
 *
 * @param name that of its one partition, and of its checkpoint in the server
 * @param named the tables, as "database.name"; empty if the user named none
 * @param overrides the user's properties for Debezium
 */
public record BinlogSource(
    MysqlUrl address,
    String name,
    Set<String> named,
    Map<String, String> overrides,
    boolean stopAtEnd)
    implements Source {

  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return Finding.blocking(findings -> new BinlogCheck(this, hasStore, findings).run(stored));
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new BinlogReader(this, assignments);
  }

  @Override
  public SourceCheckpoints openCheckpoints(String pipeline, boolean hasStore) {
    return new BinlogCheckpoints(this, hasStore);
  }

  @Override
  public SourceDatabase database() {
    return () -> {
      EmbeddedPostgres.requireNoTransforms(overrides);
      return new JdbcSession(address, new EmbeddedBinlog(this, record -> {}));
    };
  }

  @Override
  public Mono<Set<Table>> tables() {
    return named.isEmpty()
        ? Mono.empty()
        : Mono.just(named.stream().map(this::table).collect(toSet()));
  }

  String origin() {
    return overrides.getOrDefault("topic.prefix", "cdcsink");
  }

  boolean takesSnapshots() {
    return !"no_data".equals(overrides.get("snapshot.mode"));
  }

  Table table(String qualified) {
    String[] parts = qualified.split("\\.", 2);
    return new Table(origin(), parts[0], "", parts[1]);
  }

  @Override
  public String describe(String partition, long offset) {
    return "binary log " + BinlogProgress.describe(offset);
  }

  /** The overrides may hold secrets. */
  @Override
  public String toString() {
    return address.toString();
  }
}
