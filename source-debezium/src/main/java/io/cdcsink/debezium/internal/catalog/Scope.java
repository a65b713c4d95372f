package io.cdcsink.debezium.internal.catalog;

import java.util.Set;
import java.util.function.BiPredicate;

/**
 * What the user asked to have read.
 *
 * @param tables as "schema.name"; empty if the user named none
 * @param readsColumn whether a table's column passes Debezium's column lists
 * @param choosesKeys whether Debezium's properties replace the tables' keys
 */
public record Scope(
    String database,
    String slot,
    String publication,
    Set<String> tables,
    BiPredicate<Relation, String> readsColumn,
    boolean choosesKeys,
    boolean takesSnapshots,
    boolean allowsFilteredPublication) {}
