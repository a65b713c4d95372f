package io.cdcsink.differential.schema;

import java.util.List;
import java.util.SplittableRandom;

/** A seed's choices. Not thread-safe. */
public final class Chance {
  private final SplittableRandom random;

  public Chance(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Choices of their own, so that how many are drawn does not shift the others. */
  public Chance split() {
    return new Chance(random.nextLong());
  }

  public boolean percent(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both ends are included. */
  public int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
