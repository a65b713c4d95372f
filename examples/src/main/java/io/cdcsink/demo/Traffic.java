package io.cdcsink.demo;

import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;

/** A made-up shop that never closes, delivered badly. Its keys repeat, so its copies stay small. */
final class Traffic {
  static final int STEPS_A_SECOND = 10;
  static final List<String> TOPICS =
      List.of("test.public.customers", "test.public.orders", "test.public.carts");
  static final String TABLES =
      """
      CREATE TABLE customers (id int PRIMARY KEY, name text);
      CREATE TABLE orders (id int PRIMARY KEY, status text);
      CREATE TABLE carts (id int PRIMARY KEY, items int)""";

  private static final int KEYS = 5000;
  private static final int MAX_REWIND = 400;

  private final Random random = new Random(1);
  private final Deque<SourceRecord> recent = new ArrayDeque<>();
  private long step;
  private long visit;
  private long lsn;

  /** The records of the next tenth of a second. */
  List<SourceRecord> next() {
    step++;
    List<SourceRecord> records = new ArrayList<>();
    double busy = 4 + 2 * Math.sin(step / 60.0) + Math.sin(step / 17.0) + random.nextDouble();
    for (int i = 0; i < (int) busy; i++) {
      nextVisit().forEach(change -> records.add(stamped(change)));
    }
    recent.addAll(records);
    while (recent.size() > MAX_REWIND) {
      recent.remove();
    }
    if (isAt(5, 11)) {
      // As a connector does after a crash.
      recent.stream().skip(random.nextInt(recent.size())).forEach(records::add);
    }
    if (isAt(8, 50)) {
      // PostgreSQL alone cannot store a NUL.
      records.add(stamped(TestChange.insert("customers", KEYS).with("name", "Ada\0")));
    }
    if (isAt(33, 50)) {
      records.add(SourceRecord.of("test.public.orders", null, "{\"op\":\"u\",\"after\":{\"id"));
    }
    return records;
  }

  /** One visitor fills a cart, while earlier ones order, pay or leave. */
  private List<TestChange> nextVisit() {
    visit++;
    List<TestChange> changes = new ArrayList<>();
    changes.add(TestChange.insert("carts", visit % KEYS).with("items", 1));
    if (visit > 20) {
      changes.add(TestChange.update("carts", (visit - 20) % KEYS).with("items", 2));
    }
    if (visit > 50) {
      changes.add(TestChange.delete("carts", (visit - 50) % KEYS));
    }
    long order = visit / 2;
    if (visit % 2 == 0) {
      changes.add(TestChange.insert("orders", order % KEYS).with("status", "new"));
    } else if (order > 30) {
      changes.add(TestChange.update("orders", (order - 10) % KEYS).with("status", "paid"));
      changes.add(TestChange.update("orders", (order - 30) % KEYS).with("status", "shipped"));
    }
    if (visit % 3 == 0) {
      changes.add(
          TestChange.insert("customers", visit / 3 % KEYS).with("name", "Visitor " + visit));
    } else if (visit % 10 == 0) {
      changes.add(TestChange.update("customers", visit / 3 % KEYS).with("name", "Member " + visit));
    }
    return changes;
  }

  private SourceRecord stamped(TestChange change) {
    return change.at(++lsn).sourceTime(Instant.now()).toRecord();
  }

  /** Whether the step just taken begins this second of a period. */
  boolean isAt(int second, int periodSeconds) {
    return step % STEPS_A_SECOND == 0 && (step / STEPS_A_SECOND) % periodSeconds == second;
  }
}
