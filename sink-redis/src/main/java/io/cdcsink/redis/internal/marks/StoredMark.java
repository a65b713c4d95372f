package io.cdcsink.redis.internal.marks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.internal.StoredFormats;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A mark as Redis holds it, {@code FORMAT|SLOTS|TEXT}, with the slots that it was written to. */
record StoredMark(List<Integer> slots, String text) {
  private static final int FORMAT = 1;
  private static final Pattern HEAD = Pattern.compile("(\\d{1,9})\\|(?:((?:\\d{1,5},?)++)\\|)?");

  /** A damaged mark proves nothing, so it counts as none. */
  static Optional<StoredMark> read(byte[] stored) {
    String text = new String(stored, UTF_8);
    Matcher head = HEAD.matcher(text);
    if (!head.lookingAt()) {
      return Optional.empty();
    }
    StoredFormats.requireKnown("A mark in Redis", Integer.parseInt(head.group(1)), FORMAT);
    if (head.group(2) == null) {
      return Optional.empty();
    }
    List<Integer> slots =
        Stream.of(head.group(2).split(","))
            .filter(slot -> Double.parseDouble(slot) < SlotHash.SLOT_COUNT)
            .map(Integer::valueOf)
            .toList();
    return Optional.of(new StoredMark(slots, text.substring(head.end())));
  }

  byte[] toBytes() {
    return (FORMAT + "|" + slots.stream().map(String::valueOf).collect(joining(",")) + "|" + text)
        .getBytes(UTF_8);
  }
}
