package io.cdcsink.redis.internal.write;

import static io.cdcsink.redis.internal.client.Script.argument;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.redis.internal.client.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * How a row is stored.
 *
 * @param type as Redis's TYPE calls it
 * @param commands the commands that the script runs for rows
 * @param arguments an upsert's row as the script takes it
 */
public record Layout(
    String type, Script script, List<String> commands, Function<Change, List<byte[]>> arguments) {

  public static final Layout JSON =
      new Layout("string", script("json.lua"), List.of(), Layout::json);

  public static final Layout HASH =
      new Layout("hash", script("hash.lua"), List.of("hset", "hdel", "pexpire"), Layout::fields);

  private static Script script(String layout) {
    return Script.of(Layout.class, "guards.lua", "keys.lua", layout, "write.lua");
  }

  private static List<byte[]> json(Change change) {
    if (!change.isPartial()) {
      return List.of(change.row().toJson());
    }
    Map<String, Boolean> missing = new HashMap<>();
    change.missingColumns().forEach(column -> missing.put(column, true));
    return List.of(change.row().toJson(), Row.of(missing).toJson());
  }

  /** A hash has no null, so such a column is left out, or removed by a partial change. */
  private static List<byte[]> fields(Change change) {
    Row row = change.row();
    List<byte[]> list = new ArrayList<>();
    List<byte[]> removed = new ArrayList<>();
    for (String column : row.columns()) {
      String value = row.text(column);
      if (value != null) {
        list.add(argument(column));
        list.add(argument(value));
      } else if (change.isPartial()) {
        removed.add(argument(column));
      }
    }
    list.add(0, argument(list.size()));
    if (change.isPartial()) {
      list.add(argument(removed.size()));
      list.addAll(removed);
      list.add(argument(change.missingColumns().size()));
      change.missingColumns().forEach(column -> list.add(argument(column)));
    }
    return list;
  }
}
