package io.cdcsink.kafka.sink.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskMapTest {
  @Test
  void agreesWithAHashMapWhileItGrows(@TempDir Path folder) {
    var random = new Random(1);
    Map<String, String> expected = new HashMap<>();
    Map<String, String> scanned = new HashMap<>();
    try (var map = new DiskMap(folder)) {
      for (int i = 0; i < 150_000; i++) {
        String key = Integer.toString(random.nextInt(60_000));
        String value = i + "x".repeat(random.nextInt(200));
        map.put(i % 2, key.getBytes(UTF_8), 0, value.getBytes(UTF_8));
        if (i % 2 == 1) {
          expected.put(key, value);
        }
      }
      for (long at = DiskMap.START; at >= 0; ) {
        at =
            map.scan(
                1,
                at,
                1_000,
                stored -> {
                  scanned.merge(text(stored.key()), text(stored.value()), String::concat);
                  return true;
                });
      }
      assertThat(scanned).isEqualTo(expected);
      expected.forEach(
          (key, value) ->
              assertThat(text(map.get(1, key.getBytes(UTF_8)).value())).isEqualTo(value));
      assertThat(map.get(2, "1".getBytes(UTF_8))).isNull();
    }
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }
}
