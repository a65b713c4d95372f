package io.cdcsink.debezium.internal.slot;

import static java.util.stream.Collectors.joining;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.failure.SetupException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps a second pipeline from a slot, where each would take changes that the other needs. The
 * owner is the pipeline that holds the slot's checkpoint. Its methods block.
 *
 * <p>A checkpoint in the source database is found by every pipeline, so its owner's name is kept
 * beside it. One in a store is found by no other, so a line in the publication's comment says that
 * it exists.
 */
public record SlotOwner(
    SlotDatabase database, Settings settings, String pipeline, boolean hasStore) {
  private static final String NAME_ROW = "(owner)";
  private static final String OWNED_PUBLICATION =
      " FROM pg_publication WHERE pubname = $1::text AND pg_has_role(pubowner, 'USAGE')";

  /** For a pipeline with no store, given what the source database keeps for the slot. */
  public void requireOwnCheckpoint(Map<String, Checkpoint> kept) {
    Checkpoint name = kept.get(NAME_ROW);
    if (name != null
        && kept.containsKey(settings.slot())
        && !name.position().cursor().equals(pipeline)) {
      throw taken(
          "pipeline " + name.position().cursor(),
          ("If this is that pipeline under a new name, run: DELETE FROM cdcsink.checkpoints WHERE"
                  + " pipeline = '%s' AND partition = '%s'")
              .formatted(database.checkpointName(), NAME_ROW));
    }
  }

  /** For a pipeline that has no checkpoint, and finds the slot there. */
  public void requireUnowned() {
    String owner =
        database
            .texts(
                "SELECT description FROM pg_description WHERE classoid = 'pg_publication'::regclass")
            .stream()
            .flatMap(String::lines)
            .filter(line -> line.startsWith(claimPrefix()))
            .map(line -> "pipeline " + line.substring(claimPrefix().length()))
            .findFirst()
            .orElse("");
    if (!owner.isEmpty() || (hasStore && (database.holdsCheckpoint() || wasReadUnclaimed()))) {
      throw taken(
          (owner.isEmpty() ? "a pipeline" : owner) + ", whose checkpoint this one does not have",
          ("If this is that pipeline, give it its name and its checkpoint store back. Or to start over"
                  + " with a new snapshot, empty the copies and run: SELECT pg_drop_replication_slot('%s')")
              .formatted(settings.slot()));
    }
  }

  /** Where the user may not write the comment, the server's statistics still show a reader. */
  private boolean wasReadUnclaimed() {
    return database.texts("SELECT ''" + OWNED_PUBLICATION, settings.publication()).isEmpty()
        && !database.texts("SELECT '' WHERE to_regclass('pg_stat_replication_slots') > 0").isEmpty()
        && !database
            .texts(
                "SELECT '' FROM pg_stat_replication_slots WHERE slot_name = $1::text AND total_txns > 0",
                settings.slot())
            .isEmpty();
  }

  /** Once the pipeline has stored a checkpoint, and before the slot advances. */
  public void claim() {
    if (hasStore) {
      comment(List.of(claimPrefix() + pipeline.replaceAll("\\R", " ")));
    } else {
      database.saveCheckpoint(NAME_ROW, Checkpoint.at(new Position(0, pipeline)));
    }
  }

  /** Before the slot is created, since a slot of this name may have had an owner. */
  public void clear() {
    comment(List.of());
  }

  /** Leaves the other lines of the comment as they are. */
  private void comment(List<String> claim) {
    String select = "SELECT coalesce(obj_description(oid, 'pg_publication'), '')";
    for (String old : database.texts(select + OWNED_PUBLICATION, settings.publication())) {
      String text =
          Stream.concat(old.lines().filter(line -> !line.startsWith(claimPrefix())), claim.stream())
              .collect(joining("\n"));
      if (!old.lines().toList().equals(text.lines().toList())) {
        database.execute(
            database.text(
                "SELECT format('COMMENT ON PUBLICATION %I IS %L', $1::text, $2::text)",
                settings.publication(), text));
      }
    }
  }

  private String claimPrefix() {
    return "cdcsink: slot %s belongs to pipeline ".formatted(settings.slot());
  }

  private SetupException taken(String owner, String ifSame) {
    return new SetupException(
        "The %s belongs to %s. Each would take changes that the other needs, so give each pipeline its own slot. %s"
            .formatted(settings, owner, ifSame));
  }
}
