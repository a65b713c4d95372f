package io.cdcsink.cli.internal.command;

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
public final class Printer implements Progress {
  /** Whether standard error is a terminal. */
  public static final boolean TERMINAL = ProgressLine.TERMINAL;

  private static final long PROGRESS_NANOS = Duration.ofMillis(TERMINAL ? 250 : 5_000).toNanos();

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean json;
  private final ProgressLine progress;
  private final StepRate rate = new StepRate();
  private long lastProgress = System.nanoTime();

  Printer(PrintWriter out, PrintWriter err, boolean json) {
    this.out = out;
    this.err = err;
    this.json = json;
    progress = new ProgressLine(err);
  }

  @Override
  public void at(String step, long done) {
    at(step, done, 0);
  }

  @Override
  public void at(String step, long done, long total) {
    long now = System.nanoTime();
    rate.observe(step, done, now);
    if (now - lastProgress >= PROGRESS_NANOS) {
      lastProgress = now;
      progress(rate.describe(done, total, now));
    }
  }

  /** Shows a line that the next output replaces on a terminal. Any thread may call this. */
  public void progress(String line) {
    progress.show(line);
  }

  /** Prints the fields as JSON under a status, or else runs {@code asText}. */
  public void result(String status, Row fields, Runnable asText) {
    if (json) {
      write(Json.of(fields.mergedOver(Row.empty().with("status", status)).toMap()).text() + "\n");
    } else {
      asText.run();
    }
  }

  /** Like {@link #result}, with a last field of more items than memory may hold. */
  public <T> void results(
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
    // The opening waits for the first item, so that an earlier error is the only JSON printed.
    var opening = new AtomicReference<>(whole.substring(0, whole.length() - "]}".length()));
    items.accept(item -> write(opening.getAndSet(",") + Json.of(asJson.apply(item)).text()));
    write(",".equals(opening.get()) ? "]}\n" : whole + "\n");
  }

  /** Does nothing for JSON. */
  public void text(Runnable asText) {
    if (!json) {
      asText.run();
    }
  }

  /** A remark that must not mix with rows that are piped on. */
  public void note(String remark) {
    progress.clear();
    err.println(remark);
    err.flush();
  }

  /** Text from the stream cannot steer the terminal. Whole numbers get their commas. */
  public void line(String format, @Nullable Object... values) {
    write(
        String.format(Locale.ROOT, format, Stream.of(values).map(Printer::cell).toArray()) + "\n");
  }

  /** Columns of numbers are set to the right. */
  public void table(List<String> headings, List<List<@Nullable Object>> rows) {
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

  public static List<@Nullable Object> row(@Nullable Object... cells) {
    return Arrays.asList(cells);
  }

  public static String cell(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return String.format(Locale.ROOT, "%,d", ((Number) value).longValue());
    }
    String text = value instanceof Enum<?> constant ? word(constant) : Objects.toString(value, "-");
    return CONTROL.matcher(text).replaceAll("?").replace("\n", "\\n");
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  void error(String status, String message) {
    result(status, Row.empty().with("error", message), () -> {});
    complain(message);
  }

  /** Prints an error's message on standard error. */
  public void complain(String message) {
    out.flush();
    note("cdcsink: " + CONTROL.matcher(message).replaceAll("?"));
  }

  private void write(String text) {
    progress.clear();
    out.print(text);
  }

  public void flush() {
    progress.clear();
    out.flush();
    err.flush();
  }
}
