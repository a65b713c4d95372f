package io.cdcsink.spring;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.SmartLifecycle;

/** Starts and stops a pipeline with the application, and reports its health to Actuator. */
final class ManagedPipeline implements SmartLifecycle, HealthIndicator {
  private final CdcPipeline pipeline;
  private volatile @Nullable RunningPipeline running;

  ManagedPipeline(CdcPipeline pipeline) {
    this.pipeline = pipeline;
  }

  @Override
  public void start() {
    running = pipeline.start();
  }

  /** Drains and commits, before Spring closes the beans that the pipeline may use. */
  @Override
  public void stop() {
    RunningPipeline run = running;
    if (run != null) {
      run.close();
      running = null;
    }
  }

  @Override
  public boolean isRunning() {
    return running != null;
  }

  @Override
  public Health health() {
    RunningPipeline run = running;
    if (run == null) {
      return Health.outOfService().build();
    }
    var health = run.health();
    Health.Builder status =
        switch (health.state()) {
          case UP, PAUSED -> Health.up();
          case STARTING, STOPPED -> Health.outOfService();
          case DOWN, FAILED -> Health.down();
        };
    return status.withDetail("state", health.state()).withDetail("reason", health.reason()).build();
  }
}
