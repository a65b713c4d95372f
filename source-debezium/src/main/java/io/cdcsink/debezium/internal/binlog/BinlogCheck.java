package io.cdcsink.debezium.internal.binlog;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checks of a {@link BinlogReader}'s start, each whatever the others find. Blocks. */
record BinlogCheck(BinlogSource source, boolean hasStore, Consumer<Finding> findings) {
  /** {@code stored} is the store's checkpoints; null if they are unknown, or there is no store. */
  void run(@Nullable Map<String, Checkpoint> stored) {
    try (var checkpoints = new BinlogCheckpoints(source, hasStore)) {
      BinlogServer server = checkpoints.server();
      server.rowLogFaults().stream().map(Finding::problem).forEach(findings);
      Finding.attempt(findings, () -> BinlogProperties.connectorClass(server.isMariaDb()));
      checkGrants(server);
      Map<String, Checkpoint> known = hasStore ? stored : checkpoints.checkpoints();
      Checkpoint checkpoint = known == null ? null : known.get(source.name());
      BinlogProgress from = checkpoint == null ? null : BinlogProgress.of(checkpoint.position());
      if (from != null) {
        Finding.attempt(findings, () -> server.requireNoGap(from));
      }
      Set<String> tables =
          !source.named().isEmpty()
              ? source.named()
              : from == null ? server.keyedTables() : from.tables();
      new TreeSet<>(tables)
          .forEach(table -> Finding.attempt(findings, () -> server.definitions(Set.of(table))));
    }
  }

  /** The server shows the grants of a role by the role's name only, so those are not judged. */
  private void checkGrants(BinlogServer server) {
    List<String> grants = server.rows("SHOW GRANTS").stream().map(row -> row.get(0)).toList();
    boolean hasRoles =
        grants.stream().anyMatch(grant -> grant.startsWith("GRANT") && !grant.contains(" ON "));
    Map<String, String> cures = new TreeMap<>();
    cures.put("REPLICATION (SLAVE|REPLICA).* ON \\*", "REPLICATION SLAVE ON *.*");
    cures.put("(REPLICATION CLIENT|BINLOG MONITOR|SUPER).* ON \\*", "REPLICATION CLIENT ON *.*");
    if (!hasStore) {
      cures.put(
          "(INSERT|ALL PRIVILEGES).* ON (\\*|`cdcsink`|`.*%.*`\\.)",
          "CREATE, SELECT, INSERT, DELETE ON cdcsink.*");
    }
    cures.forEach(
        (needed, cure) -> {
          Pattern granted = Pattern.compile("ALL PRIVILEGES ON \\*|" + needed);
          if (grants.stream().noneMatch(grant -> granted.matcher(grant).find())) {
            String statement = "GRANT %s TO %s".formatted(cure, source.address().user());
            findings.accept(
                hasRoles
                    ? Finding.notChecked("Unless a role gives the user this, run: " + statement)
                    : Finding.problem("The user lacks a privilege. Run: " + statement));
          }
        });
  }
}
