package io.cdcsink.kafka.internal.client;

import io.cdcsink.failure.SetupException;

/**
 * An application's build can replace the client with one that lacks classes and methods we call.
 */
public final class ClientVersion {
  private static final String ADDED_IN_4_1 = "org.apache.kafka.clients.consumer.CloseOptions";

  private ClientVersion() {}

  public static void check() {
    try {
      Class.forName(ADDED_IN_4_1);
    } catch (ClassNotFoundException older) {
      throw new SetupException(
          "The Kafka source needs kafka-clients 4.1 or newer, but the class path has an older one."
              + " In Spring Boot, set the build property kafka.version to 4.4.0");
    }
  }
}
