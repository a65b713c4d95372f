package io.cdcsink.database.internal.server;

import io.debezium.relational.Table;
import org.jspecify.annotations.Nullable;

/**
 * A table as the catalog has it.
 *
 * @param table with the columns that the log can carry
 * @param from what follows FROM
 * @param rowFilter a condition for the rows that the log carries
 * @param signature changes when the columns do
 */
public record Relation(Table table, String from, @Nullable String rowFilter, String signature) {}
