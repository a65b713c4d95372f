package io.cdcsink.benchmark.side;

import static java.util.Objects.requireNonNull;

import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.worker.Signals;
import io.cdcsink.benchmark.worker.Worker;
import io.cdcsink.testkit.server.Server;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Starts sides, each in a new JVM, and keeps their files and logs in one folder. */
public final class Sides {
  private final String kafka;
  private final Path folder;
  private final Path signalsJar;

  public Sides(String kafka) throws IOException {
    this.kafka = kafka;
    folder =
        Files.createTempDirectory(Files.createDirectories(Peers.MODULE.resolve("target/runs")), "");
    signalsJar = folder.resolve("signals.jar");
    writeSignalsJar();
  }

  public Side ours(List<String> jvmOptions) throws IOException {
    return worker(Worker.OURS, jvmOptions);
  }

  public Side launcher(Path launcher, Destination destination) {
    return new LauncherSide(launcher, destination.sinkSettings(), signalsJar, folder);
  }

  public Side plainLoop(List<String> jvmOptions) throws IOException {
    return worker(Worker.PLAIN, jvmOptions);
  }

  public Side debezium(List<String> jvmOptions) throws IOException, InterruptedException {
    Path properties = Peers.folder("debezium-jdbc").resolve("sink.properties");
    return connect("Debezium JDBC", Peers.jars("debezium-jdbc"), properties, jvmOptions);
  }

  public Side connect(String name, Path plugin, Path properties, List<String> jvmOptions)
      throws IOException, InterruptedException {
    // Connect wants a folder of plug-in folders.
    Path plugins = Files.createTempDirectory(folder, "plugins");
    Files.createSymbolicLink(plugins.resolve("sink"), plugin.toAbsolutePath());
    URI rest = URI.create("http://127.0.0.1:" + Server.freePort());
    Path worker = Files.createTempFile(folder, "worker", ".properties");
    try (Writer file = Files.newBufferedWriter(worker)) {
      ConnectSide.workerSettings(kafka, rest, plugins, folder.resolve("offsets")).store(file, null);
    }
    String classPath = Peers.jars("connect") + "/*" + File.pathSeparator + signalsJar;
    Jvm jvm =
        jvm(
            jvmOptions,
            classPath,
            "org.apache.kafka.connect.cli.ConnectStandalone",
            worker.toString());
    var side = new ConnectSide(name, jvm, rest, properties);
    side.awaitWorker(); // or the worker's start would slow another side's run
    return side;
  }

  private Side worker(String name, List<String> jvmOptions) throws IOException {
    return new WorkerSide(
        name, jvm(jvmOptions, System.getProperty("java.class.path"), Worker.class.getName(), name));
  }

  private Jvm jvm(List<String> options, String classPath, String mainClass, String argument)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, mainClass, argument));
    return new Jvm(new ProcessBuilder(command), Files.createTempFile(folder, "side", ".log"));
  }

  private void writeSignalsJar() throws IOException {
    var manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Signals.class.getName());
    String entry = Signals.class.getName().replace('.', '/') + ".class";
    try (var jar = new JarOutputStream(Files.newOutputStream(signalsJar), manifest);
        var bytecode = requireNonNull(Signals.class.getResourceAsStream("/" + entry))) {
      jar.putNextEntry(new JarEntry(entry));
      bytecode.transferTo(jar);
    }
  }
}
