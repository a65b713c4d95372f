package io.cdcsink.benchmark.side;

import io.cdcsink.benchmark.worker.OurPipeline;
import io.cdcsink.benchmark.worker.Worker;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The sides of one comparison, all with the same JVM options. Closing ends their JVMs. */
public final class Sides implements AutoCloseable {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private final String kafka;
  private final List<String> jvmOptions;
  private final List<Side> sides = new ArrayList<>();
  private final Path folder;

  public Sides(String kafka, List<String> jvmOptions) throws IOException {
    this.kafka = kafka;
    this.jvmOptions = jvmOptions;
    folder =
        Files.createTempDirectory(Files.createDirectories(Peers.MODULE.resolve("target/runs")), "");
  }

  public List<Side> all() {
    return List.copyOf(sides);
  }

  /** See {@link OurPipeline#delivery} for the tuning. */
  public void addOurs(String tuning) throws IOException {
    sides.add(
        new WorkerSide(
            ("cdcsink " + tuning).strip(), true, jvm(CLASS_PATH, Worker.class.getName(), tuning)));
  }

  public void addPlainLoop() throws IOException {
    addWorker(Worker.PLAIN);
  }

  public void addUnmarked() throws IOException {
    addWorker(Worker.UNMARKED);
  }

  private void addWorker(String name) throws IOException {
    sides.add(new WorkerSide(name, false, jvm(CLASS_PATH, Worker.class.getName(), name)));
  }

  public void addDebezium() throws IOException, InterruptedException {
    addConnect(
        "Debezium JDBC",
        Peers.jars("debezium-jdbc"),
        Peers.folder("debezium-jdbc").resolve("sink.properties"));
  }

  public void addConnect(String name, Path plugin, Path properties)
      throws IOException, InterruptedException {
    // Connect wants a folder of plug-in folders.
    Path plugins = Files.createTempDirectory(folder, "plugins");
    Files.createSymbolicLink(plugins.resolve("sink"), plugin.toAbsolutePath());
    URI rest = URI.create("http://127.0.0.1:" + freePort());
    Path worker = Files.createTempFile(folder, "worker", ".properties");
    try (Writer file = Files.newBufferedWriter(worker)) {
      ConnectSide.workerSettings(kafka, rest, plugins, folder.resolve("offsets")).store(file, null);
    }
    String classPath =
        Peers.jars("connect") + "/*" + File.pathSeparator + Peers.MODULE.resolve("target/classes");
    Jvm jvm = jvm(classPath, "org.apache.kafka.connect.cli.ConnectStandalone", worker.toString());
    var side = new ConnectSide(name, jvm, rest, properties);
    sides.add(side);
    side.awaitWorker(); // or its start would slow another side's run
  }

  private Jvm jvm(String classPath, String... mainAndArguments) throws IOException {
    return new Jvm(
        folder.resolve("side-" + sides.size() + ".log"), jvmOptions, classPath, mainAndArguments);
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    sides.forEach(side -> side.jvm().close());
  }
}
