package io.cdcsink.kafka.internal.client;

import static org.apache.kafka.clients.consumer.ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG;

import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;

/**
 * How long the group waits for a silent member, under the classic protocol. The partitions of a
 * killed instance stand still for that long, even once it has restarted.
 */
final class SessionTimeout {
  /** The Kafka client's default, which a broker that refuses ours will most likely accept. */
  static final int KAFKA_DEFAULT_MS = 45_000;

  // Brokers accept 6 s and more by default. With these two, a pause of under 8 s costs no
  // rebalance.
  private static final int DEFAULT_MS = 10_000;
  private static final int HEARTBEAT_MS = 2_000;
  private static final int HEARTBEATS_PER_SESSION = 3;

  private SessionTimeout() {}

  /**
   * The session timeout and the heartbeat interval, each fitted to the other if the user set it.
   */
  static Map<String, Object> properties(Map<String, Object> user) {
    int heartbeat = millis(user, HEARTBEAT_INTERVAL_MS_CONFIG, HEARTBEAT_MS);
    int session =
        millis(
            user,
            SESSION_TIMEOUT_MS_CONFIG,
            Math.max(DEFAULT_MS, HEARTBEATS_PER_SESSION * heartbeat));
    int fitted = Math.min(HEARTBEAT_MS, session / HEARTBEATS_PER_SESSION);
    return Map.of(
        SESSION_TIMEOUT_MS_CONFIG,
        session,
        HEARTBEAT_INTERVAL_MS_CONFIG,
        millis(user, HEARTBEAT_INTERVAL_MS_CONFIG, fitted));
  }

  private static int millis(Map<String, Object> user, String name, int otherwise) {
    return (Integer)
        ConfigDef.parseType(name, user.getOrDefault(name, otherwise), ConfigDef.Type.INT);
  }
}
