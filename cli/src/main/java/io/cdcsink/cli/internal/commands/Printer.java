package io.cdcsink.cli.internal.commands;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.operations.Progress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a result on standard output, as text or as JSON, and progress on standard error. */
final class Printer implements Progress {

  private static final long PROGRESS_NANOS =
      Duration.ofMillis(ProgressLine.TERMINAL ? 250 : 10_000).toNanos();

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean json;
  private final ProgressLine progress;
  private long lastProgress = System.nanoTime();

  Printer(PrintWriter out, PrintWriter err, boolean json) {
    this.out = out;
    this.err = err;
    this.json = json;
    progress = new ProgressLine(err);
  }

  @Override
  public void at(String step, long done) {
    if (System.nanoTime() - lastProgress >= PROGRESS_NANOS) {
      lastProgress = System.nanoTime();
      progress.show(step + ": " + cell(done));
    }
  }

  /** Prints the fields as JSON under a status, or else runs {@code asText}. */
  void result(String status, Row fields, Runnable asText) {
    if (json) {
      write(Json.of(fields.mergedOver(Row.empty().with("status", status)).toMap()).text() + "\n");
    } else {
      asText.run();
    }
  }

  /** Like {@link #result}, with a last field of more items than memory may hold. */
  <T> void results(
      Row fields,
      String name,
      Consumer<Consumer<T>> items,
      Function<T, Object> asJson,
      Consumer<T> asText) {
    if (!json) {
      items.accept(asText);
      return;
    }
    String whole =
        Json.of(fields.mergedOver(Row.empty().with("status", "done")).with(name, List.of()).toMap())
            .text();
    // Held back until there is an item, so that an error before then is all that is printed.
    var opening = new AtomicReference<>(whole.substring(0, whole.length() - "]}".length()));
    items.accept(item -> write(opening.getAndSet(",") + Json.of(asJson.apply(item)).text()));
    write(",".equals(opening.get()) ? "]}\n" : whole + "\n");
  }

  /** Does nothing for JSON. */
  void text(Runnable asText) {
    if (!json) {
      asText.run();
    }
  }

  /** A remark that must not mix with rows that are piped on. */
  void note(String remark) {
    err.println(remark);
  }

  /** Text from the stream cannot steer the terminal. Whole numbers get their commas. */
  void line(String format, @Nullable Object... values) {
    write(
        String.format(Locale.ROOT, format, Stream.of(values).map(Printer::cell).toArray()) + "\n");
  }

  /** Columns of numbers are set to the right. */
  void table(List<String> headings, List<List<@Nullable Object>> rows) {
    List<List<String>> cells = new ArrayList<>(List.of(headings));
    rows.forEach(row -> cells.add(row.stream().map(Printer::cell).toList()));
    var format = new StringJoiner("  ");
    for (int i = 0; i < headings.size(); i++) {
      int column = i;
      boolean numbers = rows.stream().anyMatch(row -> row.get(column) instanceof Number);
      int width = cells.stream().mapToInt(row -> row.get(column).length()).reduce(1, Math::max);
      format.add("%" + (numbers ? "" : "-") + width + "s");
    }
    cells.forEach(
        row -> write(String.format(format.toString(), row.toArray()).stripTrailing() + "\n"));
  }

  static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }

  static String cell(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return String.format(Locale.ROOT, "%,d", ((Number) value).longValue());
    }
    String text = value instanceof Enum<?> constant ? word(constant) : Objects.toString(value, "-");
    return CONTROL.matcher(text).replaceAll("?").replace("\n", "\\n");
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  void error(String status, String message) {
    result(status, Row.empty().with("error", message), () -> {});
    progress.clear();
    err.println("cdcsink: " + CONTROL.matcher(message).replaceAll("?"));
  }

  private void write(String text) {
    progress.clear();
    out.print(text);
  }

  void flush() {
    progress.clear();
    out.flush();
    err.flush();
  }
}
