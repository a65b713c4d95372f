package io.cdcsink.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.documents.DocumentsWorker;
import io.cdcsink.benchmark.documents.OrderLog;
import io.cdcsink.benchmark.workload.KeyPattern;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joined documents beside a flat copy of the same tables, in a small heap. */
final class DocumentsCase {
  private static final int CHECKED_DOCUMENTS = 1_000;

  private final Rig rig;
  private final Report report;

  DocumentsCase(Rig rig, Report report) {
    this.rig = rig;
    this.report = report;
  }

  void run() throws Exception {
    int orders = rig.options.orders;
    var small = new OrderLog(orders / 10);
    var large = new OrderLog(orders);
    rig.topics.fill(small);
    rig.topics.fill(large);
    Path state = Files.createTempDirectory("cdcsink-benchmark").resolve("documents.db");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m"));
    command.addAll(rig.options.jvmOptions);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), DocumentsWorker.class.getName()));
    command.addAll(
        List.of(
            rig.topics.servers(), rig.scenario.name(), rig.destination.url(), state.toString()));
    Process worker =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader answers = worker.inputReader()) {
      for (int i = 0; i < rig.options.warmUps; i++) {
        load(worker, answers, "flat", small);
        load(worker, answers, "documents", small);
      }
      report.table(
          "Into",
          "Orders",
          "Flat, thousands of changes a second",
          "As documents",
          "Ratio",
          "Writes of a document",
          "CPU µs, flat",
          "As documents",
          "With a tenth of the rows",
          "State, MB",
          "Rename, s",
          "Longest wait of another order, s");
      for (int i = 0; i < rig.options.runs; i++) {
        double[] tenth = load(worker, answers, "documents", small);
        double[] flat = load(worker, answers, "flat", large);
        double[] joined = load(worker, answers, "documents", large);
        long megabytes = Files.size(state) >> 20;
        double[] rename = ask(worker, answers, "rename " + orders + " " + rig.topics.newTopic());
        check(orders);
        report.row(
            rig.scenario,
            orders,
            Report.number(flat[0] / 1e3, 1),
            Report.number(joined[0] / 1e3, 1),
            Report.number(joined[0] / flat[0], 2),
            Report.number(joined[2], 2),
            Report.number(flat[1], 1),
            Report.number(joined[1], 1),
            Report.number(tenth[1], 1),
            megabytes,
            Report.number(rename[0], 1),
            Report.number(rename[1], 2));
      }
    } finally {
      worker.getOutputStream().close();
      if (!worker.waitFor(10, TimeUnit.SECONDS)) {
        worker.destroyForcibly().waitFor();
      }
      Files.deleteIfExists(state);
    }
  }

  private double[] load(Process worker, BufferedReader answers, String kind, OrderLog log)
      throws Exception {
    // Its one table is none of the log's, so the sinks make their own indices.
    rig.destination.reset(rig.workload(KeyPattern.NEW));
    return ask(worker, answers, kind + " " + log.orders());
  }

  private static double[] ask(Process worker, BufferedReader answers, String command)
      throws IOException {
    worker.getOutputStream().write((command + "\n").getBytes(UTF_8));
    worker.getOutputStream().flush();
    String answer;
    do {
      answer = answers.readLine();
      if (answer == null) {
        throw new IllegalStateException("The worker has ended");
      }
    } while (!answer.matches("[\\d.E -]+")); // the JVM's own messages
    System.err.println(command + ": " + answer);
    return Stream.of(answer.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
  }

  private void check(int orders) throws Exception {
    List<Integer> keys =
        IntStream.range(0, CHECKED_DOCUMENTS)
            .map(i -> orders - i * (orders / CHECKED_DOCUMENTS))
            .boxed()
            .toList();
    Map<Integer, JsonNode> found = rig.destination.read(DocumentsWorker.DOCUMENT, keys);
    long right =
        found.values().stream()
            .filter(
                order -> order.path("lines").size() == 5 && order.path("customer").has("full_name"))
            .filter(
                order ->
                    order.at("/lines/0/product/title").asText().equals(DocumentsWorker.NEW_TITLE))
            .count();
    if (right < keys.size()) {
      report.fail(
          "cdcsink left %d of %d sampled documents wrong"
              .formatted(keys.size() - right, keys.size()));
    }
  }
}
