package io.cdcsink.benchmark.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;

/** The JVM of cdcsink or of the plain loop, which runs each job that comes on standard input. */
public final class Worker {
  public static final String OURS = "cdcsink";
  public static final String PLAIN = "plain loop";

  private Worker() {}

  /** The argument is {@link #OURS} or {@link #PLAIN}. */
  public static void main(String[] arguments) {
    try (var jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String line; (line = jobs.readLine()) != null; ) {
        Job job = new ObjectMapper().readValue(line, Job.class);
        if (arguments[0].equals(PLAIN)) {
          PlainLoop.run(job);
        } else if (job.recording() == null) {
          OurPipeline.run(job);
        } else {
          runRecorded(job, Path.of(job.recording()));
        }
        System.out.println(Signals.ENDED + job.group());
      }
    } catch (Exception e) {
      e.printStackTrace(System.out);
      System.exit(1);
    }
    System.exit(0);
  }

  private static void runRecorded(Job job, Path file) throws Exception {
    try (var recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
      recording.enable("jdk.ObjectAllocationSample").withStackTrace().with("throttle", "300/s");
      recording.enable("jdk.GarbageCollection");
      recording.enable("jdk.Deoptimization").withStackTrace();
      recording.start();
      OurPipeline.run(job);
      recording.dump(file);
    }
  }
}
