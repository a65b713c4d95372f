package io.cdcsink.differential.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes up tables and columns. */
public final class RandomTables {
  private final TypeCatalog types;
  private final List<Identity> identities;
  private final boolean forAvro;
  private final Chance chance;
  private int columns;

  /**
   * Tables of these types.
   *
   * @param identities to choose from; one that is listed twice is twice as likely
   * @param forAvro whether to keep to what Avro carries: plain names, and no NULL over a default
   */
  public RandomTables(
      TypeCatalog types, List<Identity> identities, boolean forAvro, Chance chance) {
    this.types = types;
    this.identities = identities;
    this.forAvro = forAvro;
    this.chance = chance;
  }

  public TypeCatalog types() {
    return types;
  }

  public List<Table> tables() {
    return chance.percent(50) ? List.of(table("orders")) : List.of(table("orders"), table("Items"));
  }

  private Table table(String name) {
    List<Column> key =
        IntStream.rangeClosed(1, chance.percent(30) ? 2 : 1)
            .mapToObj(n -> Column.required("k" + n, chance.oneOf(types.keys())))
            .toList();
    List<Column> values = new ArrayList<>();
    IntStream.range(0, chance.between(4, 9)).forEach(n -> values.add(column()));
    Identity identity = chance.oneOf(identities);
    return new Table(name, key, values, identity, identity != Identity.INDEX && chance.percent(20));
  }

  public Column column() {
    SqlType type = types.any(chance);
    String defaultValue = chance.percent(25) ? type.ordinaryValue(chance) : "";
    boolean nullable = defaultValue.isEmpty() || (!forAvro && chance.percent(70));
    return new Column(
        name(), type, nullable, defaultValue, type.canBeLarge() && chance.percent(40));
  }

  /** A column name that the seed has not used. */
  public String name() {
    columns++;
    return (!forAvro && chance.percent(10) ? "Odd näme " : "col_") + columns + "x";
  }
}
