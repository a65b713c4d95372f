package io.cdcsink.benchmark.side;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import java.io.IOException;

/** cdcsink or the plain loop, in a {@link Worker}. */
record WorkerSide(String name, Jvm jvm) implements Side {
  @Override
  public void begin(Job job) throws IOException {
    jvm.tell(new ObjectMapper().writeValueAsString(job));
  }

  @Override
  public void end(Job job) throws InterruptedException {
    jvm.await(Signals.ENDED + job.group());
  }
}
