package io.cdcsink.benchmark.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;

/** The JVM of cdcsink or of the plain loop. It does each job that comes on its standard input. */
public final class Worker {
  public static final String PLAIN = "plain loop";
  public static final String UNMARKED = "without marks";

  private Worker() {}

  /**
   * The argument is {@link #PLAIN}, {@link #UNMARKED}, or what {@link OurPipeline#delivery} takes.
   */
  public static void main(String[] arguments) {
    try (var jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String line; (line = jobs.readLine()) != null; ) {
        Job job = new ObjectMapper().readValue(line, Job.class);
        if (arguments[0].equals(PLAIN)) {
          PlainLoop.run(job);
        } else if (arguments[0].equals(UNMARKED)) {
          OurPipeline.run(job, OurPipeline.delivery(""), new UnmarkedSink(OurPipeline.sink(job)));
        } else {
          OurPipeline.run(job, OurPipeline.delivery(arguments[0]), OurPipeline.sink(job));
        }
        System.out.println(Signals.ENDED + job.group());
      }
    } catch (Exception e) {
      e.printStackTrace(System.out);
      System.exit(1);
    }
    System.exit(0);
  }
}
