package io.cdcsink.internal.decode.version;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.internal.json.JsonSlice;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A version that ends in an offset is new each time that the producer sends the change again, so it
 * cannot serve as the change's id.
 */
public final class ChangeIds {
  private ChangeIds() {}

  /**
   * Tells a key's changes at one {@code place} apart by their contents. Null if there is no place.
   */
  public static @Nullable String of(@Nullable Object place, @Nullable JsonSlice... contents) {
    if (place == null) {
      return null;
    }
    var checksum = new CRC32C();
    for (JsonSlice part : contents) {
      requireNonNullElse(part, JsonSlice.NULL).addTo(checksum);
    }
    return place + "#" + Long.toHexString(checksum.getValue());
  }

  /** The change with another version in the same epoch, and the id that it had. */
  public static Change keeping(Change change, Version version) {
    return change.toBuilder().version(version).logPosition(change.logPosition()).build();
  }
}
