package io.cdcsink.internal.shared;

import io.cdcsink.change.Schema;
import java.util.List;

/**
 * A row's column names, in order, and their types. Consecutive rows of a table share both objects,
 * so {@code equals} is then two comparisons of references.
 */
public record RowShape(List<String> columns, Schema schema) {}
