package io.cdcsink.simulation.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The ways in which the copy goes back. */
final class Losses {
  private static final int LAST_WRITES = 6;

  private final World world;
  private final List<Part> parts;

  /** By part: what it held before each write, oldest first. */
  private final List<List<Part>> pasts = new ArrayList<>();

  private int count;
  private int restarts;
  private int rewrites;

  Losses(World world, List<Part> parts) {
    this.world = world;
    this.parts = parts;
    parts.forEach(part -> pasts.add(new ArrayList<>()));
  }

  /** How many there have been. */
  int count() {
    return count;
  }

  String serverGeneration() {
    return String.valueOf(restarts);
  }

  String generationOf(String table) {
    return rewrites + " " + lastEmptying(table);
  }

  String lastEmptying(String table) {
    return parts.stream().map(part -> part.emptied.getOrDefault(table, 0)).toList().toString();
  }

  void beforeWrite() {
    if (world.settings.marks() && !world.faults.haveEnded()) {
      IntStream.range(0, parts.size()).forEach(i -> pasts.get(i).add(parts.get(i).snapshot()));
    }
  }

  void loseLastWrites() {
    goBack(LAST_WRITES);
  }

  void restoreBackup() {
    goBack(Integer.MAX_VALUE);
  }

  private void goBack(int mostWrites) {
    beforeWrite();
    int part = world.chance.between(0, parts.size() - 1);
    List<Part> past = pasts.get(part);
    int writes = world.chance.between(0, Math.min(mostWrites, past.size() - 1));
    restarts++;
    replace(part, past.get(past.size() - 1 - writes).snapshot());
  }

  void flush() {
    replace(world.chance.between(0, parts.size() - 1), new Part());
  }

  private void replace(int part, Part contents) {
    count++;
    parts.set(part, contents);
    world.simulation.note(
        () -> "part " + part + " has " + contents.guards.values() + contents.marks);
    world.checkers.forEach(Checker::wentBack);
  }

  /** Its guards and the marks stay. */
  void empty(String table) {
    count++;
    world.simulation.count("table emptied");
    world.simulation.note(() -> "table " + table + " is emptied");
    for (Part part : parts) {
      part.rows.keySet().removeIf(key -> key.startsWith(table));
      part.emptied.put(table, count);
    }
  }

  /** As a vacuum does: the tables get new generations, and lose nothing. */
  void rewriteTables() {
    rewrites++;
  }
}
