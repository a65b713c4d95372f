package io.cdcsink.pipelinefile.internal.settings;

import static java.util.Objects.requireNonNullElse;

import dev.cel.bundle.CelBuilder;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.runtime.CelEvaluationException;
import io.cdcsink.change.Change;
import io.cdcsink.change.Described;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.config.Setting;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.pipelinefile.internal.cel.CelProgram;
import io.cdcsink.shape.Filters;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CEL expression from the file, checked when the file is read. */
final class Expression {
  private static final CelType ROW = MapType.create(SimpleType.STRING, SimpleType.DYN);
  private static final Map<Operation, String> LETTERS =
      Map.of(
          Operation.SNAPSHOT,
          "r",
          Operation.INSERT,
          "c",
          Operation.UPDATE,
          "u",
          Operation.DELETE,
          "d",
          Operation.TRUNCATE,
          "t");

  private final String name;
  private final CelProgram program;

  private static Expression of(Setting setting, CelBuilder environment) {
    return setting.as(text -> new Expression(setting.name(), text, environment));
  }

  private Expression(String name, String text, CelBuilder environment) {
    this.name = name;
    try {
      program = new CelProgram(name, text, environment.build());
    } catch (CelValidationException | CelEvaluationException e) {
      throw new IllegalArgumentException(
          "this is not a valid expression here:\n"
              + e.getMessage()
              + "\nA filter can use op, table, schema, database, key, before, after and changed; keepRows and compute can use row",
          e);
    }
  }

  private static CelBuilder changeEnvironment() {
    CelBuilder cel =
        CelProgram.environment()
            .setResultType(SimpleType.BOOL)
            .addVar("changed", ListType.create(SimpleType.STRING));
    Stream.of("op", "table", "schema", "database")
        .forEach(text -> cel.addVar(text, SimpleType.STRING));
    Stream.of("key", "before", "after").forEach(row -> cel.addVar(row, ROW));
    return cel;
  }

  /** For a question about changes, which unlike a filter may look at the new row alone. */
  static Predicate<Change> condition(String name, String text) {
    var expression = new Expression(name, text, changeEnvironment());
    return change -> expression.test(variable -> valueOf(variable, change));
  }

  /** For {@code filter}. */
  static Predicate<Change> overChanges(Setting setting) {
    var expression = of(setting, changeEnvironment());
    if (expression.program.reads("after")
        && Stream.of("op", "before", "changed").noneMatch(expression.program::reads)) {
      throw setting.error(
          "this filter looks only at the new row, so a row that stopped matching would stay in the copy. Use keepRows (with row in place of after)"
              + " under the table, or say which operations the filter is for, as in op == \"c\" && ...");
    }
    return new DescribedPredicate<>(
        change -> expression.test(variable -> valueOf(variable, change)), expression::conditionFor);
  }

  /** For {@code keepRows}. */
  static Predicate<Row> overRows(Setting setting) {
    var expression =
        of(setting, CelProgram.environment().addVar("row", ROW).setResultType(SimpleType.BOOL));
    return new DescribedPredicate<>(
        row -> expression.test(Map.of("row", row)::get), table -> expression.program.normalText());
  }

  /** For {@code compute}. */
  static Function<Row, @Nullable Object> valueOfRow(Setting setting) {
    var expression = of(setting, CelProgram.environment().addVar("row", ROW));
    return new Value(expression);
  }

  private record Value(Expression expression)
      implements Function<Row, @Nullable Object>, Described {
    @Override
    public @Nullable Object apply(Row row) {
      return expression.evaluate(Map.of("row", row)::get);
    }

    @Override
    public String describe(Table table) {
      return expression.program.normalText();
    }
  }

  /** Where the table alone decides, as in a list of names, the rest of the text does not count. */
  private String conditionFor(Table table) {
    var known =
        Map.of("table", table.name(), "schema", table.schema(), "database", table.database());
    try {
      return program.evaluate(known::get) instanceof Boolean decided
          ? decided.toString()
          : program.normalText();
    } catch (CelEvaluationException needsTheChange) {
      return program.normalText();
    }
  }

  private static @Nullable Object valueOf(String variable, Change change) {
    return switch (variable) {
      case "op" -> LETTERS.get(change.operation());
      case "table" -> change.table().name();
      case "schema" -> change.table().schema();
      case "database" -> change.table().database();
      case "key" -> change.key().columns();
      case "before" -> requireNonNullElse(change.before(), Row.empty());
      case "after" -> requireNonNullElse(change.after(), Row.empty());
      case "changed" -> Filters.changedColumns(change);
      default -> null;
    };
  }

  /** Null does not match, as in SQL. */
  private boolean test(Function<String, @Nullable Object> values) {
    if (requireNonNullElse(evaluate(values), false) instanceof Boolean result) {
      return result;
    }
    throw new BadChangeException("the " + name + " expression gave neither true nor false");
  }

  private @Nullable Object evaluate(Function<String, @Nullable Object> values) {
    try {
      return program.evaluate(values);
    } catch (CelEvaluationException e) {
      if (e.getCause() instanceof BadChangeException undecodable) {
        throw undecodable;
      }
      throw new BadChangeException(
          "the %s expression failed with %s. Test for a missing column with has(), and check the types of the columns that it reads"
              .formatted(name, e.getErrorCode()),
          e.getMessage());
    }
  }
}
