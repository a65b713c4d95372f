package io.cdcsink.operations.internal.deadletters;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetter.Original;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.source.SourceLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Letters that a guard refused. If only partial changes came after one, the copy still lacks some
 * of its columns, so the log is read for those changes, to be sent together with the letter.
 */
final class StaleLetters implements AutoCloseable {
  private static final int MAX_FOLLOWERS = 1_000;
  // Relational sources leave out only a value that did not fit its page, as PostgreSQL's TOAST.
  private static final int MIN_BYTES_WITH_LARGE_COLUMN = 2_000;
  private static final Set<String> SENDING_ONLY_WHAT_CHANGED = Set.of("mongo", "scylla", "maxwell");

  private final Scratch scratch = new Scratch();
  private final Map<String, Long> oldest = new HashMap<>();

  StaleLetters() {
    scratch.update(
        """
        CREATE TEMP TABLE letters (
          id INTEGER PRIMARY KEY, number, json, tbl, key, version, place, is_in_log, may_be_needed)
        """);
    scratch.update("CREATE INDEX letters_by_key ON letters (tbl, key)");
    scratch.update("CREATE TEMP TABLE followers (id INTEGER PRIMARY KEY, letter, json)");
    scratch.update("CREATE INDEX followers_by_letter ON followers (letter)");
  }

  /** Takes a letter of one sink, with its decoded change. */
  void add(long number, DeadLetter letter) {
    Change change = requireNonNull(letter.change());
    Original last = letter.records().get(letter.records().size() - 1);
    oldest.merge(last.partition(), last.record().offset(), Math::min);
    scratch.update(
        "INSERT INTO letters VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, ?)",
        number,
        letter.toJson(),
        change.table().toString(),
        change.key().id(),
        change.version().encode(),
        place(last),
        couldBeLeftOut(change) ? 1 : 0);
  }

  private static boolean couldBeLeftOut(Change change) {
    return change.isPartial()
        || SENDING_ONLY_WHAT_CHANGED.stream().anyMatch(change.version().scheme()::startsWith)
        || change.row().toJson().length >= MIN_BYTES_WITH_LARGE_COLUMN;
  }

  private static String place(Original original) {
    return original.record().offset() + " " + original.partition();
  }

  /** Reads what came after the letters, if the source has a log. */
  void readLog(PipelineView pipeline, Progress progress) {
    try (SourceLog log = oldest.isEmpty() ? null : pipeline.source().openLog()) {
      if (log == null) {
        return;
      }
      // A pipe has no end, and cannot be read again.
      List<SourceLog.Extent> extents =
          log.extents().stream().filter(e -> e.end() < Long.MAX_VALUE).toList();
      var decoder = pipeline.decoder();
      log.read(
          Logs.offsets(
              extents, e -> Math.max(e.first(), oldest.getOrDefault(e.partition(), e.end()))),
          Logs.offsets(extents, SourceLog.Extent::end),
          page -> {
            decoder.decode(page, this::follow);
            progress.at("reading the newer changes", page.next().offset());
            return true;
          });
    }
  }

  private void follow(LogDecoder.Decoded decoded) {
    var original = new Original(decoded.partition(), decoded.record());
    for (Change change : decoded.changes()) {
      String table = change.table().toString();
      String key = change.key().id();
      String version = change.version().encode();
      scratch.update(
          "UPDATE letters SET is_in_log = 1 WHERE tbl = ? AND key = ? AND place = ?",
          table,
          key,
          place(original));
      String older = " FROM letters WHERE tbl = ? AND key = ? AND version < ?";
      if (!change.isPartial()) {
        scratch.update("DELETE" + older, table, key, version);
        continue;
      }
      for (long id :
          scratch.list("SELECT id" + older, row -> row.getLong(1), table, key, version)) {
        var follower =
            new DeadLetter(Instant.EPOCH, "", null, "", null, 0, change, List.of(original));
        scratch.update("INSERT INTO followers VALUES (NULL, ?, ?)", id, follower.toJson());
        scratch.update(
            "UPDATE letters SET version = ?, may_be_needed = 1 WHERE id = ?", version, id);
      }
    }
  }

  /**
   * Visits, with their numbers, the letters that the copy may still need.
   *
   * @param mendable takes a letter with the records and the version of all that followed it
   * @param unmendable takes one of which the log does not tell that
   */
  void forEachNeeded(ObjLongConsumer<DeadLetter> mendable, ObjLongConsumer<DeadLetter> unmendable) {
    scratch.forEach(
        "SELECT id, number, json, is_in_log FROM letters WHERE may_be_needed ORDER BY id",
        row -> {
          DeadLetter letter = DeadLetter.fromJson(row.getString(3));
          DeadLetter whole = row.getBoolean(4) ? withFollowers(letter, row.getLong(1)) : null;
          if (whole == null) {
            unmendable.accept(letter, row.getLong(2));
          } else {
            mendable.accept(whole, row.getLong(2));
          }
        });
  }

  private @Nullable DeadLetter withFollowers(DeadLetter letter, long id) {
    List<DeadLetter> followers =
        scratch.list(
            "SELECT json FROM followers WHERE letter = ? ORDER BY id LIMIT " + MAX_FOLLOWERS,
            row -> DeadLetter.fromJson(row.getString(1)),
            id);
    if (followers.isEmpty() || followers.size() == MAX_FOLLOWERS) {
      return null;
    }
    List<Original> records = new ArrayList<>(letter.records());
    followers.forEach(follower -> records.addAll(follower.records()));
    return Letters.of(letter, letter.sink(), followers.get(followers.size() - 1).change(), records);
  }

  @Override
  public void close() {
    scratch.close();
  }
}
