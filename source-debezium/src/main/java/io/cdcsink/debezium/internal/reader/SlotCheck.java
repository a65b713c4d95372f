package io.cdcsink.debezium.internal.reader;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Review;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Progress;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import io.cdcsink.debezium.internal.slot.SlotOwner;
import io.cdcsink.stores.PostgresCheckpoints;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The checks of a {@link DebeziumReader}'s start, each whatever the others find. Blocks. */
record SlotCheck(Settings settings, String pipeline, boolean hasStore, Consumer<Finding> findings) {
  /** Managed services grant replication through a role of their own. */
  private static final String LACKS_REPLICATION =
      """
      SELECT format('The user may not read the log. Run: ALTER ROLE %I REPLICATION', current_user)
      FROM pg_roles WHERE rolname = current_user AND NOT (rolreplication OR rolsuper) AND NOT EXISTS (
        SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'MEMBER'))
      UNION ALL
      SELECT 'The server is a standby. Name the primary.' WHERE pg_is_in_recovery()
      UNION ALL
      SELECT 'Every replication slot is taken. Drop one that is unused, or raise max_replication_slots.'
      FROM pg_replication_slots HAVING count(*) >= current_setting('max_replication_slots')::int
        AND count(*) FILTER (WHERE slot_name = $1::text) = 0
      UNION ALL
      SELECT 'The server has max_wal_senders = 0. Raise it, and restart the server.'
      WHERE current_setting('max_wal_senders') = '0'
      """;

  /** {@code stored} is the store's checkpoints; null if they are unknown, or there is no store. */
  void run(@Nullable Map<String, Checkpoint> stored) {
    try (var database = new SlotDatabase(settings)) {
      database.texts(LACKS_REPLICATION, settings.slot()).stream()
          .map(Finding::problem)
          .forEach(findings);
      Finding.attempt(findings, new Slot(database, settings)::checkServer);
      if (database.text("SHOW max_slot_wal_keep_size").equals("-1")) {
        findings.accept(
            Finding.advice(
                "While the pipeline is stopped, the server keeps its log without limit. To protect its"
                    + " disk, run: ALTER SYSTEM SET max_slot_wal_keep_size = '50GB', or a size that fits."));
      }
      var owner = new SlotOwner(database, settings, pipeline, hasStore);
      Map<String, Checkpoint> known = hasStore ? stored : keptInTheSource(database, owner);
      Checkpoint checkpoint = known == null ? null : known.get(settings.slot());
      Progress from = checkpoint == null ? null : Progress.of(checkpoint.position());
      if (known != null) {
        Finding.attempt(findings, () -> checkSlot(new Slot(database, settings), owner, from));
      }
      var review =
          new Review(
              database, settings.scope(), from == null ? Coverage.of(Set.of()) : from.coverage());
      review.problems().forEach(found -> findings.accept(Finding.problem(found.message())));
      review.notices().forEach(found -> findings.accept(Finding.advice(found.message())));
    }
  }

  /** Null if the user may not read them. */
  private @Nullable Map<String, Checkpoint> keptInTheSource(
      SlotDatabase database, SlotOwner owner) {
    CheckpointStore store = PostgresCheckpoints.of(settings.address().connections());
    try {
      List<Finding> refusals = store.check().toStream().toList();
      refusals.forEach(findings);
      if (!refusals.isEmpty()) {
        return null;
      }
    } finally {
      store.close().block();
    }
    Map<String, Checkpoint> kept = database.loadCheckpoints();
    Finding.attempt(findings, () -> owner.requireOwnCheckpoint(kept));
    return kept;
  }

  private void checkSlot(Slot slot, SlotOwner owner, @Nullable Progress from) {
    Optional<Long> confirmed = slot.usableLsn();
    if (from == null && confirmed.isPresent()) {
      owner.requireUnowned();
    }
    // A running pipeline may have moved the slot since its checkpoint was read.
    if (slot.isInUse()) {
      findings.accept(
          Finding.advice(
              "The %s is being read now, so another instance would wait.".formatted(settings)));
    } else if (from != null) {
      slot.requireNoGap(confirmed, from.lsn());
    }
  }
}
