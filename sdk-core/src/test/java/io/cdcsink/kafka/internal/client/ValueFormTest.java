package io.cdcsink.kafka.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

class ValueFormTest {
  private static final String VALUES = "value.deserializer";
  private static final String INTERCEPTORS = "interceptor.classes";

  @Test
  void anInterceptorGetsArraysUnlessTheUserAsksForBuffers() {
    String buffers = ByteBufferDeserializer.class.getName();

    assertThat(deserializer(Map.of())).endsWith("ByteBufferDeserializer");
    assertThat(deserializer(Map.of(INTERCEPTORS, "Own"))).endsWith("ByteArrayDeserializer");
    assertThat(deserializer(Map.of(INTERCEPTORS, "Own", VALUES, buffers))).endsWith(buffers);
  }

  @Test
  void anyOtherDeserializerIsRefused() {
    assertThatThrownBy(() -> deserializer(Map.of(VALUES, StringDeserializer.class.getName())))
        .hasMessageContaining("cannot be set");
  }

  private static String deserializer(Map<String, Object> user) {
    user.forEach(KafkaSettings::checkAllowed);
    var settings =
        new KafkaSettings(
            user, List.of("t"), null, KafkaSettings.BEGINNING, null, KafkaSettings.CONNECT_TIMEOUT);
    return String.valueOf(settings.consumerProperties().get(VALUES));
  }
}
