package io.cdcsink.internal.engine.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FormatStatesTest {

  @Test
  void eachSnapshotKeepsTheStatesOfItsMoment() {
    var random = new Random(1);
    var states = new FormatStates(Map.of("quiet", "restored"));
    Map<String, String> model = new HashMap<>(Map.of("quiet", "restored"));
    List<Map<String, String>> snapshots = new ArrayList<>();
    List<Map<String, String>> copies = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      String topic = "t" + random.nextInt(20);
      String state = random.nextInt(5) == 0 ? null : "s" + random.nextInt(3);
      states.set(topic, state);
      model.compute(topic, (same, old) -> state);
      snapshots.add(states.snapshot());
      copies.add(Map.copyOf(model));
    }

    assertThat(snapshots).isEqualTo(copies);
  }
}
