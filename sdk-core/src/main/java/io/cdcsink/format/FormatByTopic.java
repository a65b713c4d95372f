package io.cdcsink.format;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One format for the topics that match, and another for the rest. */
record FormatByTopic(Format usual, Pattern topics, Format matching) implements Format {
  @Override
  public Decoder decoder(String topic, @Nullable String state) {
    return (topics.matcher(topic).matches() ? matching : usual).decoder(topic, state);
  }

  @Override
  public Format versionFrom(VersionSource source) {
    return new FormatByTopic(usual.versionFrom(source), topics, matching.versionFrom(source));
  }
}
