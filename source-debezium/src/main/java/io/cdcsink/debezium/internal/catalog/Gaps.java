package io.cdcsink.debezium.internal.catalog;

import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.AFTER_TRUNCATE;
import static io.cdcsink.debezium.internal.catalog.Coverage.Snapshot.AGAIN;

import io.cdcsink.debezium.internal.catalog.Coverage.Baseline;
import io.cdcsink.debezium.internal.catalog.Coverage.Snapshot;
import io.cdcsink.debezium.internal.catalog.Fingerprint.Partition;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds signs that a table's rows have changed since the baseline with no record in the stream. */
record Gaps(Catalog catalog, Baseline baseline, Queries source) {
  private static final int ROWS_TO_PROBE = 1_000;

  /**
   * What the stream lacks.
   *
   * @param cause follows the table's name in a sentence
   */
  record Gap(Snapshot cure, String cause) {}

  Optional<Gap> find(Relation table, Fingerprint was, Fingerprint is, boolean justRead) {
    return causeOfStaleRows(table, was, is)
        .map(cause -> new Gap(AFTER_TRUNCATE, cause))
        .or(() -> causeOfMissingRows(table, was, justRead).map(cause -> new Gap(AGAIN, cause)));
  }

  private Optional<String> causeOfStaleRows(Relation table, Fingerprint was, Fingerprint is) {
    PublicationOptions then = baseline.publication();
    PublicationOptions now = catalog.publication();
    if (was.oid() != is.oid()) {
      return Optional.of("was replaced by another table of that name");
    } else if (was.namedBy() != is.namedBy() && was.owner() == is.owner()) {
      return Optional.of("had another name for a while");
    } else if (was.memberships().isEmpty()) {
      return Optional.empty(); // its snapshot is due already
    } else if (Collections.disjoint(was.memberships(), is.memberships())) {
      return Optional.of("was out of the publication for a while");
    } else if (then != null
        && now != null
        && (now.wasAlteredSince(then) || (table.partitioned() && !now.viaRoot()))) {
      return Optional.of("is in a publication whose options were changed");
    } else if (!was.key().equals(is.key())) {
      return Optional.of("has another key");
    }
    for (var earlier : was.partitions().entrySet()) {
      Partition partition = is.partitions().get(earlier.getKey());
      if (partition == null || !partition.attachedBy().equals(earlier.getValue().attachedBy())) {
        return Optional.of("had a partition dropped or detached");
      }
    }
    return partitions(table)
        .filter(leaf -> wasEmptied(leaf, was))
        .findFirst()
        .map(leaf -> "had its partition %s truncated or rewritten".formatted(leaf.name()));
  }

  private Optional<String> causeOfMissingRows(Relation table, Fingerprint was, boolean justRead) {
    // To a transaction that began before a rewrite, the table looks empty.
    if (justRead && table.fileNode() != was.fileNode()) {
      return Optional.of("was rewritten during its snapshot");
    }
    PublicationOptions then = baseline.publication();
    PublicationOptions now = catalog.publication();
    if (then != null
        && now != null
        && then.storedColumns() != now.storedColumns()
        && table.hasStoredColumns()) {
      return Optional.of("has generated columns that were not published");
    }
    return partitions(table)
        .filter(leaf -> !was.partitions().containsKey(leaf.oid()) && broughtRows(leaf, table))
        .findFirst()
        .map(leaf -> "had %s attached, with rows in it".formatted(leaf.name()));
  }

  private Stream<Relation> partitions(Relation table) {
    return catalog.leaves(table).filter(leaf -> table.partitioned() && leaf.logged());
  }

  /**
   * TRUNCATE and VACUUM FULL both give a new file, but only VACUUM FULL keeps old rows. A table's
   * first file has its OID.
   */
  private boolean wasEmptied(Relation leaf, Fingerprint was) {
    Partition earlier = was.partitions().get(leaf.oid());
    if (earlier == null) {
      return leaf.fileNode() != leaf.oid() && leaf.createdAsPartition();
    }
    return leaf.fileNode() != earlier.fileNode()
        && !(leaf.readable()
            && !leaf.hidesRows()
            && holds(
                """
                EXISTS (SELECT FROM (SELECT xmin FROM ONLY %s LIMIT %s) probed
                        WHERE age(xmin) > age('%s'::xid))"""
                    .formatted(leaf.quoted(), ROWS_TO_PROBE, baseline.horizon() % (1L << 32))));
  }

  private boolean broughtRows(Relation leaf, Relation table) {
    List<Relation> between =
        catalog.ancestors(leaf).takeWhile(level -> level.oid() != table.oid()).toList();
    return !(leaf.createdAsPartition() && between.stream().allMatch(Relation::createdAsPartition))
        && holds("coalesce(pg_relation_size(%s) > 0, true)".formatted(leaf.oid()));
  }

  private boolean holds(String condition) {
    return Boolean.parseBoolean(source.text("SELECT (" + condition + ")::text"));
  }
}
