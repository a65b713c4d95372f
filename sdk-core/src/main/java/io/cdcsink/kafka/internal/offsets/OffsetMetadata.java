package io.cdcsink.kafka.internal.offsets;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.revision.Digests;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A checkpoint as text that a broker accepts with an offset: whole, compressed, or cut down. */
final class OffsetMetadata {
  private static final Logger log = LoggerFactory.getLogger(OffsetMetadata.class);

  /** The default of offset.metadata.max.bytes, which counts characters. */
  private static final int MAX_LENGTH = 4096;

  private static final int MOST_TABLES_THAT_FIT = 1000;
  private static final String OPENING = "{\"format\":2,\"deflated\":\"";
  private static final String CLOSING = "\"}";
  private static final AtomicBoolean hasWarned = new AtomicBoolean();

  private OffsetMetadata() {}

  static String of(Checkpoint checkpoint) {
    String whole = text(checkpoint);
    if (whole.length() <= MAX_LENGTH) {
      return whole;
    }
    if (!hasWarned.getAndSet(true)) {
      log.warn(
          "A checkpoint is too large for Kafka's group, so it keeps the settings of only some"
              + " tables. Give the pipeline a checkpoint store to have them all compared");
    }
    return smaller(checkpoint)
        .map(OffsetMetadata::text)
        .filter(text -> text.length() <= MAX_LENGTH)
        .findFirst()
        .orElse("");
  }

  /** Each checkpoint holds less than the previous one. What the rows depend on goes last. */
  private static Stream<Checkpoint> smaller(Checkpoint whole) {
    Digests digests = Digests.of(whole);
    int most = Math.min(digests.tables().size(), MOST_TABLES_THAT_FIT);
    Stream<Checkpoint> fewerTables =
        IntStream.iterate(most, count -> count > 0, count -> count * 3 / 4)
            .mapToObj(count -> whole.withDigests(digests.limitedTo(count * 3 / 4).toJson()));
    return Stream.concat(
        fewerTables,
        Stream.of(
            new Checkpoint(whole.position(), whole.logId(), whole.formatState(), Set.of()),
            new Checkpoint(whole.position(), whole.logId(), Map.of(), whole.sinks())
                .withMarks(whole.marks()),
            new Checkpoint(whole.position(), whole.logId(), Map.of(), Set.of())));
  }

  private static String text(Checkpoint checkpoint) {
    String json = checkpoint.toJson();
    if (json.length() <= MAX_LENGTH) {
      return json;
    }
    try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(json.getBytes(UTF_8)))) {
      return OPENING + Base64.getEncoder().encodeToString(in.readAllBytes()) + CLOSING;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** See {@link Checkpoint#fromJson}. */
  static Checkpoint parse(String text, String where) {
    return Checkpoint.fromJson(text.startsWith(OPENING) ? inflate(text) : text, where);
  }

  /** Damaged text stays as it is, and is then refused as a checkpoint. */
  private static String inflate(String text) {
    String encoded = text.substring(OPENING.length()).replace(CLOSING, "");
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(encoded)))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException | IllegalArgumentException damaged) {
      return text;
    }
  }
}
