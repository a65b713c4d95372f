package io.cdcsink.crashtest;

import static java.util.Objects.requireNonNull;

import io.cdcsink.crashtest.check.Item;
import io.cdcsink.crashtest.harness.Backup;
import io.cdcsink.crashtest.harness.ConsumerProcess;
import io.cdcsink.crashtest.harness.Group;
import io.cdcsink.crashtest.harness.Proxy;
import io.cdcsink.crashtest.harness.Servers;
import io.cdcsink.crashtest.harness.Waits;
import io.cdcsink.testkit.server.Server;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Does one fault and ends it. The consumers may still be recovering when the next one comes. */
record Injector(
    Servers servers, Group group, List<ConsumerProcess> consumers, Runnable onElasticsearchKilled) {

  /**
   * All its choices come from {@code random}. {@code startWork} gives the fault something to hit.
   */
  void inject(Fault fault, SplittableRandom random, Runnable startWork)
      throws IOException, InterruptedException {
    ConsumerProcess victim = consumers.get(random.nextInt(consumers.size()));
    Backup backup =
        switch (fault) {
          case RESTORE_REDIS -> Backup.of(servers.redis);
          case RESTORE_POSTGRES -> Backup.of(servers.postgres, servers.database);
          default -> null;
        };
    awaitWorking(victim);
    startWork.run();
    Waits.pause(random.nextInt(300, 1_200));
    int millis = random.nextInt(500, 2_500);
    switch (fault) {
      case KILL_CONSUMER -> {
        victim.kill();
        victim.start();
      }
      case STOP_CONSUMER -> {
        victim.stop();
        victim.start();
      }
      case FREEZE_CONSUMER -> {
        victim.signal("STOP");
        awaitTakeover(victim, millis);
        victim.signal("CONT");
      }
      case LATE_WRITES -> {
        victim.sinkProxies().forEach(Proxy::hold);
        Waits.pause(500);
        victim.kill();
        awaitTakeover(victim, millis);
        victim.sinkProxies().forEach(Proxy::heal);
        victim.start();
      }
      case CUT -> disturb(some(victim.proxies(), random), Proxy::cut, millis);
      case DELAY ->
          disturb(some(victim.proxies(), random), proxy -> proxy.delay(millis / 4), 2 * millis);
      case LOSE_REPLIES -> {
        List<Proxy> proxies = some(victim.proxies(), random);
        disturb(proxies, Proxy::loseReplies, millis);
        disturb(proxies, Proxy::cut, 0);
      }
      case SILENCE -> victim.proxies().forEach(Proxy::loseReplies);
      case DELETE_CHECKPOINTS -> {
        consumers.forEach(ConsumerProcess::kill);
        group.deleteCheckpoints(Set.of(random.nextInt(Group.PARTITIONS)));
        consumers.forEach(ConsumerProcess::start);
      }
      case CHANGE_PIPELINE -> {
        victim.stop();
        victim.runChanged();
        victim.start();
      }
      case KILL_KAFKA -> restart(servers.kafka, () -> {});
      case KILL_ELASTICSEARCH -> restart(servers.elasticsearch, onElasticsearchKilled);
      case KILL_POSTGRES -> restart(servers.postgres, () -> {});
      case KILL_REDIS -> restart(servers.redis, () -> {});
      case FLUSH_REDIS -> servers.redis.command("FLUSHALL");
      case DELETE_INDEX -> servers.elasticsearch.call("DELETE", "/" + Item.TABLE, "");
      case TRUNCATE_TABLE -> servers.database.execute("TRUNCATE " + Item.TABLE);
      case RESTORE_REDIS, RESTORE_POSTGRES -> {
        // So that checkpoints pass some of what is lost.
        Waits.pause(1_000 + millis);
        requireNonNull(backup).restore();
      }
    }
  }

  private void awaitWorking(ConsumerProcess consumer) {
    Waits.until(
        consumer.name() + " to get partitions",
        () -> consumer.hasStarted() && group.owners().contains(consumer.name()));
  }

  /** Until the group has dropped the victim, and its successor has had time to write. */
  private void awaitTakeover(ConsumerProcess victim, int millis) {
    Waits.until(
        "the group to drop " + victim.name(),
        () -> !group.has(victim.name()) && !group.owners().isEmpty());
    Waits.pause(1_000 + millis);
  }

  private void restart(Server server, Runnable whileDown) {
    server.kill();
    whileDown.run();
    server.restart();
  }

  private static void disturb(List<Proxy> proxies, Consumer<Proxy> how, int millis) {
    proxies.forEach(how);
    Waits.pause(millis);
    proxies.forEach(Proxy::heal);
  }

  /** One of them, or all. */
  private static List<Proxy> some(List<Proxy> proxies, SplittableRandom random) {
    return random.nextBoolean() ? proxies : List.of(proxies.get(random.nextInt(proxies.size())));
  }
}
