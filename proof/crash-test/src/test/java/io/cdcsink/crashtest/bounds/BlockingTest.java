package io.cdcsink.crashtest.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.crashtest.harness.Waits;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.netty.channel.DefaultEventLoop;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingMethod;

/** BlockHound cannot be taken out of a JVM again, so it gets one of its own. */
class BlockingTest {
  private static final String BLOCKED = "Blocked on ";
  private static final String PLANTED = "From here on, calls block on purpose";

  @Test
  void nothingBlocksAReactorOrNettyThread(@TempDir Path folder) throws Exception {
    String[] output =
        EveryComponent.inChild(
                Child.class,
                List.of("-XX:+AllowRedefinitionToAddDeleteMethods"),
                Endpoints.create(1),
                folder)
            .split(PLANTED, -1);

    assertThat(output[0].lines().filter(line -> line.contains(BLOCKED))).isEmpty();
    assertThat(output[1]).contains(BLOCKED + "cdcsink-planted", BLOCKED + "defaultEventLoop");
  }

  static final class Child {
    private Child() {}

    public static void main(String[] args) {
      BlockHound.install(
          hound ->
              hound
                  // Where a log goes is the application's choice.
                  .allowBlockingCallsInside("org.slf4j.simple.SimpleLogger", "write")
                  // TLS reads /dev/urandom, which never waits.
                  .allowBlockingCallsInside("sun.security.provider.NativePRNG", "engineNextBytes")
                  .blockingMethodCallback(Child::report));
      int status = 1;
      try {
        new EveryComponent(Endpoints.parse(args), Path.of(args[5])).run();
        System.err.println(PLANTED);
        plant();
        status = 0;
      } catch (RuntimeException e) {
        EveryComponent.showError(e);
      } finally {
        System.exit(status);
      }
    }

    /** Lettuce takes a lock for each command, and two lanes can meet on it for a moment. */
    private static void report(BlockingMethod method) {
      var call = new Throwable();
      boolean waitsForALibrarysLock =
          Stream.of(call.getStackTrace())
              .dropWhile(
                  frame ->
                      !(frame.getClassName().endsWith(".ReentrantLock")
                          && frame.getMethodName().equals("lock")))
              .skip(1)
              .findFirst()
              .filter(caller -> !caller.getClassName().startsWith("io.cdcsink."))
              .isPresent();
      if (!waitsForALibrarysLock) {
        LoggerFactory.getLogger(Child.class)
            .error(BLOCKED + "{} in {}", Thread.currentThread().getName(), method, call);
      }
    }

    private static void plant() {
      CdcPipeline.from(MemorySource.of(TestChange.insert("t", 1)))
          .name("planted")
          .filter(
              change -> {
                Waits.pause(1);
                return true;
              })
          .to(MemorySink.create())
          .run()
          .block();
      new DefaultEventLoop().submit(() -> Waits.pause(1)).syncUninterruptibly();
    }
  }
}
