package io.cdcsink.benchmark.side;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import io.cdcsink.benchmark.worker.Worker;
import io.cdcsink.testkit.server.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code cdcsink run} with a pipeline file, in a new process for each job. */
final class LauncherSide implements Side {
  private final Path launcher;
  private final Map<String, ?> sinkSettings;
  private final Path signalsJar;
  private final Path folder;
  private @Nullable Jvm jvm;

  LauncherSide(Path launcher, Map<String, ?> sinkSettings, Path signalsJar, Path folder) {
    this.launcher = launcher;
    this.sinkSettings = sinkSettings;
    this.signalsJar = signalsJar;
    this.folder = folder;
  }

  @Override
  public String name() {
    return Worker.OURS;
  }

  @Override
  public Jvm jvm() {
    return requireNonNull(jvm);
  }

  @Override
  public void begin(Job job) throws IOException {
    Map<String, ?> kafka =
        Map.of(
            "bootstrapServers",
            job.kafka(),
            "topics",
            job.workload().topics(),
            "stopAt",
            "end",
            "properties",
            Signals.OUR_PROPERTIES);
    Map<String, ?> pipeline =
        Map.of(
            "name",
            job.group(),
            "source",
            Map.of("kafka", kafka),
            "sinks",
            List.of(sinkSettings),
            "listen",
            "127.0.0.1:" + Server.freePort());
    Path file = folder.resolve(job.group() + ".yaml");
    new ObjectMapper().writeValue(file.toFile(), pipeline); // JSON is YAML
    var command = new ProcessBuilder(launcher.toString(), "run", file.toString());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    // Unlike JAVA_OPTS, this variable can quote a path with spaces.
    command.environment().put("JDK_JAVA_OPTIONS", "\"-javaagent:" + signalsJar + "\"");
    command.environment().remove("JAVA_OPTS");
    jvm = new Jvm(command, folder.resolve(job.group() + ".log"));
  }

  @Override
  public void end(Job job) {
    close();
  }

  @Override
  public void close() {
    if (jvm != null) {
      jvm.close();
    }
  }
}
