package io.cdcsink.change;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a change stands in its key's history: an epoch, then a tuple of unsigned numbers whose
 * meaning the scheme names. A higher epoch wins. Within an epoch only versions of one scheme can be
 * compared, and a tuple is lower than any longer one that begins with it. Immutable.
 */
public final class Version implements Comparable<Version> {
  private static final int LENGTH_DIGITS = 2;

  private final long epoch;
  private final String scheme;
  private final long[] parts;

  private Version(long epoch, String scheme, long[] parts) {
    this.epoch = epoch;
    this.scheme = scheme;
    this.parts = parts;
  }

  /**
   * A version in epoch 0.
   *
   * @param scheme lower-case letters, digits and "-". It is stored in every guard, so keep it short
   */
  public static Version of(String scheme, long... parts) {
    boolean valid = !scheme.isEmpty() && parts.length > 0;
    for (int i = 0; valid && i < scheme.length(); i++) {
      char c = scheme.charAt(i);
      valid = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-';
    }
    if (!valid) {
      throw new IllegalArgumentException(
          "A version needs a scheme of lower-case letters, digits and '-', and at least one number");
    }
    return new Version(0, scheme, parts.clone());
  }

  /** Parses the text that {@link #encode()} wrote. */
  public static Version decode(String encoded) {
    int scheme = encoded.indexOf(':') + 1;
    int from = encoded.indexOf(':', scheme) + 1;
    if (from == 0) {
      throw notEncoded();
    }
    String name = encoded.substring(scheme, from - 1);
    long[] parts = {};
    for (int to; from <= encoded.length(); from = to + 1) {
      int dot = encoded.indexOf('.', from);
      to = dot < 0 ? encoded.length() : dot;
      parts = Arrays.copyOf(parts, parts.length + 1);
      parts[parts.length - 1] = number(encoded, from, to);
    }
    return of(name, parts).inEpoch(number(encoded, 0, scheme - 1));
  }

  private static long number(String encoded, int from, int to) {
    boolean valid = to - from > LENGTH_DIGITS;
    for (int i = from; valid && i < to; i++) {
      valid = encoded.charAt(i) >= '0' && encoded.charAt(i) <= '9';
    }
    if (!valid) {
      throw notEncoded();
    }
    return Long.parseUnsignedLong(encoded, from + LENGTH_DIGITS, to, 10);
  }

  private static IllegalArgumentException notEncoded() {
    return new IllegalArgumentException("Not an encoded version");
  }

  /** 0, unless the source's log was declared to have started over. */
  public long epoch() {
    return epoch;
  }

  /** Names the meaning of the numbers. */
  public String scheme() {
    return scheme;
  }

  /** A copy of the tuple. */
  public long[] parts() {
    return parts.clone();
  }

  /** The same scheme and numbers in another epoch. */
  public Version inEpoch(long newEpoch) {
    return new Version(newEpoch, scheme, parts);
  }

  /** This version with more numbers at its end, so above it and below its next sibling. */
  public Version followedBy(long... more) {
    long[] longer = Arrays.copyOf(parts, parts.length + more.length);
    System.arraycopy(more, 0, longer, parts.length, more.length);
    return new Version(epoch, scheme, longer);
  }

  /** Whether the order of the two means anything: their epochs differ or their schemes agree. */
  public boolean isComparableTo(Version other) {
    return epoch != other.epoch || scheme.equals(other.scheme);
  }

  /**
   * Orders two versions.
   *
   * @throws IllegalArgumentException unless {@link #isComparableTo}
   */
  @Override
  public int compareTo(Version other) {
    if (!isComparableTo(other)) {
      throw new IllegalArgumentException("Cannot compare " + this + " with " + other);
    }
    return epoch != other.epoch
        ? Long.compareUnsigned(epoch, other.epoch)
        : Arrays.compareUnsigned(parts, other.parts);
  }

  /**
   * The stored form, {@code epoch:scheme:part.part}, in ASCII whose bytes sort as the versions do.
   * Each number is two digits that give its length, then the number: 141 is {@code 03141}.
   */
  public String encode() {
    var out = new StringBuilder(64);
    append(out, epoch).append(':').append(scheme);
    for (int i = 0; i < parts.length; i++) {
      append(out.append(i == 0 ? ':' : '.'), parts[i]);
    }
    return out.toString();
  }

  private static StringBuilder append(StringBuilder out, long number) {
    int start = out.append("00").length();
    int length =
        (number < 0 ? out.append(Long.toUnsignedString(number)) : out.append(number)).length()
            - start;
    out.setCharAt(start - 2, (char) ('0' + length / 10));
    out.setCharAt(start - 1, (char) ('0' + length % 10));
    return out;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Version that
        && epoch == that.epoch
        && scheme.equals(that.scheme)
        && Arrays.equals(parts, that.parts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(epoch, scheme, Arrays.hashCode(parts));
  }

  @Override
  public String toString() {
    String tuple =
        Arrays.stream(parts).mapToObj(Long::toUnsignedString).collect(Collectors.joining(", "));
    return scheme + "(" + tuple + ")" + (epoch == 0 ? "" : " in epoch " + epoch);
  }
}
