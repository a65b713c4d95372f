package io.cdcsink.crashtest.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.crashtest.check.Findings;
import io.cdcsink.crashtest.check.Violation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One consumer, its proxies, and the supervisor that starts it again. Thread-safe. */
public final class ConsumerProcess implements AutoCloseable {
  /** The default shutdown timeout, and 5 s each for committing and closing. */
  private static final Duration STATED_SHUTDOWN = Duration.ofSeconds(30);

  private final String name;
  private final List<Proxy> proxies;
  private final ProcessBuilder command;
  private final Findings findings;
  private final Thread reaper = new Thread(this::kill);
  private volatile @Nullable Process process;
  private volatile boolean started;

  public ConsumerProcess(int number, Servers servers, Path logs, Findings findings) {
    this.name = ConsumerMain.clientId(number);
    this.findings = findings;
    var elasticsearch = new Proxy(URI.create(servers.elasticsearch.url()).getPort());
    var postgres = new Proxy(servers.database.port());
    var redis = new Proxy(servers.redis.port());
    proxies = List.of(elasticsearch, postgres, redis, servers.kafkaProxy);
    command =
        ChildJvm.of(
                ConsumerMain.class,
                List.of(),
                String.valueOf(number),
                servers.kafkaProxy.address(),
                "http://" + elasticsearch.address(),
                servers.database.url().replace(servers.postgres.address(), postgres.address()),
                "redis://" + redis.address(),
                servers.sinks.name())
            .redirectError(ProcessBuilder.Redirect.appendTo(logs.resolve(name + ".log").toFile()));
    Runtime.getRuntime().addShutdownHook(reaper); // a frozen one would not notice our end
  }

  /** Its Kafka client id. */
  public String name() {
    return name;
  }

  /** To Elasticsearch, PostgreSQL and Redis. */
  public List<Proxy> sinkProxies() {
    return proxies.subList(0, 3);
  }

  /** Those to the sinks, and the one to Kafka. */
  public List<Proxy> proxies() {
    return proxies;
  }

  public boolean hasStarted() {
    return started;
  }

  public synchronized void start() {
    try {
      Process launched = command.start();
      process = launched;
      started = false;
      Waits.inBackground(name, () -> supervise(launched));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void supervise(Process launched) {
    boolean wasUp = false;
    try (BufferedReader output = launched.inputReader(UTF_8)) {
      wasUp = ConsumerMain.STARTED.equals(output.readLine());
      started = wasUp && launched.equals(process);
    } catch (IOException killed) {
      // Its exit follows.
    }
    int status = launched.onExit().join().exitValue();
    synchronized (this) {
      if (launched.equals(process)) {
        // A pipeline refuses to start while a server is down, on purpose.
        if (wasUp && status != ConsumerMain.STATE_RESTORED) {
          findings.add(Violation.STOPPED, name + " ended by itself, with status " + status);
        }
        start();
      }
    }
  }

  /** With SIGKILL. */
  public void kill() {
    Process running = release();
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  /** Asks it to drain, commit and end. Its counts must add up. */
  public void stop() throws IOException, InterruptedException {
    Waits.until(name + " to start", this::hasStarted);
    Process running = requireNonNull(release());
    running.getOutputStream().close();
    if (!running.waitFor(STATED_SHUTDOWN.multipliedBy(2).toSeconds(), TimeUnit.SECONDS)) {
      findings.add(Violation.STOPPED, name + " did not end in twice its stated time");
      running.destroyForcibly().waitFor();
    } else if (running.exitValue() != 0) {
      findings.add(Violation.STOPPED, name + " ended with status " + running.exitValue());
    }
  }

  /** Runs it once with a changed pipeline, which must stop for that cause before it reads. */
  public void runChanged() throws IOException, InterruptedException {
    var changed =
        new ProcessBuilder(command.command())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(command.redirectError());
    changed.environment().putAll(command.environment());
    changed.environment().put(ConsumerMain.CHANGED, "yes");
    Process running = changed.start();
    try {
      if (!running.waitFor(2, TimeUnit.MINUTES) || running.exitValue() != ConsumerMain.REFUSED) {
        findings.add(Violation.WRONG, name + " did not refuse to go on with a changed pipeline");
      }
    } finally {
      running.destroyForcibly().waitFor();
    }
  }

  private synchronized @Nullable Process release() {
    Process running = process;
    process = null;
    started = false;
    return running;
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String signal) throws IOException, InterruptedException {
    String kill = "kill -s " + signal + " " + requireNonNull(process).pid();
    if (new ProcessBuilder("sh", "-c", kill).inheritIO().start().waitFor() != 0) {
      throw new IOException(kill + " failed");
    }
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
    sinkProxies().forEach(Proxy::close);
  }
}
