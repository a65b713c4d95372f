package io.cdcsink.kafka.internal.offsets;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.revision.Digests;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OffsetMetadataTest {
  private static final Table SPECIAL = new Table("shop", "shop", "public", "zebras");

  private final Random random = new Random(1);

  private String letters(int count) {
    return random.ints(count, 'a', 'z' + 1).mapToObj(Character::toString).collect(joining());
  }

  private static Digests.Entry entry(String target) {
    return new Digests.Entry("abcdef", false, Map.of("copy", Map.of("target", target)));
  }

  private Checkpoint checkpoint(int tables, int stateLength) {
    Map<Table, Digests.Entry> entries = new HashMap<>(Map.of(SPECIAL, entry("own")));
    while (entries.size() < tables) {
      entries.put(new Table("shop", "shop", "public", letters(8)), entry("shared"));
    }
    return new Checkpoint(Position.at(7), "log", Map.of("t", letters(stateLength)), Set.of("copy"))
        .withMarks(Map.of("copy", "mark"))
        .withDigests(new Digests(entries).toJson());
  }

  private static Checkpoint stored(Checkpoint checkpoint) {
    String text = OffsetMetadata.of(checkpoint);
    assertThat(text).hasSizeLessThanOrEqualTo(4096);
    return OffsetMetadata.parse(text, "here");
  }

  @Test
  void keepsHundredsOfTablesWhole() {
    Checkpoint checkpoint = checkpoint(250, 500);

    assertThat(stored(checkpoint)).isEqualTo(checkpoint);
  }

  @Test
  void keepsSomeTablesOfEachKindWhenNotAllFit() {
    Checkpoint checkpoint = checkpoint(3_000, 2_500);

    Checkpoint stored = stored(checkpoint);

    assertThat(stored.withDigests(checkpoint.digests())).isEqualTo(checkpoint);
    assertThat(Digests.of(stored).tables()).containsKey(SPECIAL).hasSizeGreaterThan(50);
  }

  @Test
  void commitsEvenIfTheFormatStateCannotFit() {
    assertThat(stored(checkpoint(2, 20_000)).marks()).containsKey("copy");
  }

  @Test
  void refusesDamagedText() {
    String text = OffsetMetadata.of(checkpoint(250, 500));

    assertThatThrownBy(() -> OffsetMetadata.parse(text.substring(0, 100) + "\"}", "here"))
        .hasMessageContaining("damaged");
  }
}
