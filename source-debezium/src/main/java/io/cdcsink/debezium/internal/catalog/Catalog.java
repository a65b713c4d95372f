package io.cdcsink.debezium.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The source's catalog at one moment: the tables in scope, their kin, and the publication. */
final class Catalog {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SCHEMA_MEMBERSHIP =
      """
      (SELECT s.oid::int8 FROM pg_publication_namespace s JOIN publication p ON p.oid = s.pnpubid
       WHERE s.pnnspid = n.oid),""";

  private final Facts facts;
  private final Map<Long, Relation> byOid;
  private final Map<String, Relation> byName = new TreeMap<>();
  private final Map<Long, List<Relation>> byParent;

  /**
   * What catalog.sql gives.
   *
   * @param horizon every transaction below this had ended
   * @param mayPublish whether our user may alter the publication, or create it if it is missing
   * @param labels by enum, a digest of each label with its OID
   */
  record Facts(
      int version,
      long horizon,
      boolean hasOtherSlots,
      boolean mayPublish,
      @Nullable PublicationOptions publication,
      List<Relation> relations,
      Map<Long, List<String>> labels) {}

  private Catalog(Facts facts) {
    this.facts = facts;
    byOid = facts.relations.stream().collect(toMap(Relation::oid, identity()));
    byParent = facts.relations.stream().collect(groupingBy(Relation::parent));
    facts.relations.stream().filter(Relation::logged).forEach(r -> byName.put(r.name(), r));
  }

  static Catalog read(Queries source, Scope scope) {
    try (InputStream file = requireNonNull(Catalog.class.getResourceAsStream("catalog.sql"))) {
      String sql = new String(file.readAllBytes(), UTF_8);
      if (Integer.parseInt(source.text("SHOW server_version_num")) >= 15_00_00) {
        sql =
            sql.replace("/*schemas*/", SCHEMA_MEMBERSHIP)
                .replace("/*filter*/ NULL::text", "pg_get_expr(member.prqual, c.oid)");
      }
      String[] names = scope.tables().toArray(String[]::new);
      return new Catalog(
          JSON.readValue(source.text(sql, scope.publication(), scope.slot(), names), Facts.class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Facts facts() {
    return facts;
  }

  @Nullable PublicationOptions publication() {
    return facts.publication;
  }

  /** Whether a partition's changes come under its root's name, as in a publication of ours. */
  boolean publishesViaRoot() {
    return facts.publication == null || facts.publication.viaRoot();
  }

  Collection<Relation> loggedTables() {
    return byName.values();
  }

  @Nullable Relation loggedTable(String name) {
    return byName.get(name);
  }

  /** The partitioned tables that it is part of, the nearest first. */
  Stream<Relation> ancestors(Relation table) {
    return Stream.iterate(
        byOid.get(table.parent()), Objects::nonNull, next -> byOid.get(next.parent()));
  }

  /** Where its rows are stored: in its partitions, or else in itself. */
  Stream<Relation> leaves(Relation table) {
    return table.partitioned()
        ? byParent.getOrDefault(table.oid(), List.of()).stream().flatMap(this::leaves)
        : Stream.of(table);
  }

  /** The catalog rows that put it in the publication; none if it is not there. */
  List<Long> memberships(Relation table) {
    return Stream.concat(Stream.of(table), ancestors(table))
        .map(Relation::membership)
        .filter(oid -> oid != 0)
        .distinct()
        .toList();
  }

  boolean isPublished(Relation table) {
    return !memberships(table).isEmpty();
  }

  /** Whether the publication sends changes under this table's name. */
  boolean isStreamed(Relation table) {
    return isPublished(table)
        && (publishesViaRoot()
            ? ancestors(table).noneMatch(this::isPublished)
            : !table.partitioned());
  }
}
