package io.cdcsink.format;

import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one JSON envelope, or recognises each record as one of several.
 *
 * @param envelopes makers, since an envelope may remember things about its partition
 * @param versions null for the records' own
 */
record JsonFormat(List<Supplier<Envelope>> envelopes, @Nullable VersionSource versions)
    implements Format {
  @Override
  public Decoder decoder(String topic, @Nullable String state) {
    var decoder =
        new JsonDecoder(
            envelopes.stream().map(Supplier::get).toList(),
            TopicState.parse(state),
            versions == null);
    return versions == null ? decoder : versions.applyTo(decoder);
  }

  @Override
  public Format versionFrom(VersionSource source) {
    return new JsonFormat(envelopes, source);
  }
}
