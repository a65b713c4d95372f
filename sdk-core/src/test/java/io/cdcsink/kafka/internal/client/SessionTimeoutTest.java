package io.cdcsink.kafka.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionTimeoutTest {
  private static final String SESSION = "session.timeout.ms";
  private static final String HEARTBEAT = "heartbeat.interval.ms";

  @ParameterizedTest
  @CsvSource({
    ",,10000,2000",
    "60000,,60000,2000",
    "1500,,1500,500",
    ",200,10000,200",
    ",15000,45000,15000",
    "7000,5000,7000,5000"
  })
  void theDefaultsFitWhatTheUserSet(
      String session, String heartbeat, int expectedSession, int expectedHeartbeat) {
    Map<String, Object> user = new HashMap<>();
    user.compute(SESSION, (name, none) -> session);
    user.compute(HEARTBEAT, (name, none) -> heartbeat);

    Map<String, Object> all = settings(user).consumerProperties();

    assertThat(all.get(SESSION)).hasToString(String.valueOf(expectedSession));
    assertThat(all.get(HEARTBEAT)).hasToString(String.valueOf(expectedHeartbeat));
  }

  @Test
  void theConsumerProtocolGetsNeitherSinceItsClientRefusesThem() {
    assertThat(settings(Map.of("group.protocol", "CONSUMER")).consumerProperties())
        .doesNotContainKeys(SESSION, HEARTBEAT);
  }

  private static KafkaSettings settings(Map<String, Object> user) {
    return new KafkaSettings(
        user, List.of("t"), null, KafkaSettings.BEGINNING, null, KafkaSettings.CONNECT_TIMEOUT);
  }
}
