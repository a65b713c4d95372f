package io.cdcsink.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.Damage;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceRecord;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EveryFormatTest {
  @ParameterizedTest
  @EnumSource
  void aLateCopyLoses(Producer producer) {
    for (Format format : List.of(Formats.auto(), Formats.named(producer.format))) {
      var topic = new Topic(format);
      Change older = topic.one(producer.key(), producer.value(false, 9));
      Change newer = topic.one(producer.key(), producer.value(false, 10));
      topic.restart();

      Change late = topic.one(producer.key(), producer.value(false, 9));

      assertThat(newer.table().name()).isEqualTo("items");
      assertThat(newer.row().get("n")).isEqualTo(10L);
      assertThat(newer.key().id()).isEqualTo(producer == Producer.GEODE ? "items:1" : "1");
      assertThat(Guard.of(older).refuses(newer)).isFalse();
      assertThat(Guard.of(newer).refuses(late)).isTrue();
      assertThat(late.id()).isEqualTo(older.id()).isNotEqualTo(newer.id());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeletedRowStaysDeletedUntilItIsInsertedAgain(Producer producer) {
    var topic = new Topic(Formats.auto());
    Change upsert = topic.one(producer.key(), producer.value(false, 9));

    Change delete = topic.one(producer.key(), producer.value(true, 10));

    assertThat(delete.operation()).isEqualTo(Operation.DELETE);
    assertThat(delete.key()).isEqualTo(upsert.key());
    assertThat(delete.table()).isEqualTo(upsert.table());
    assertThat(Guard.of(upsert).refuses(delete)).isFalse();
    assertThat(Guard.of(delete).refuses(topic.one(producer.key(), producer.value(false, 9))))
        .isTrue();
    assertThat(Guard.of(delete).refuses(topic.one(producer.key(), producer.value(false, 11))))
        .isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedRecordGivesChangesOrARefusalThatQuotesNoValue(Producer producer) {
    var random = new Random(producer.name().hashCode());
    List<Decoder> decoders =
        Stream.of(
                Formats.auto(),
                Formats.named(producer.format),
                Formats.rows(),
                Formats.auto().versionFrom(VersionSource.column("n")))
            .map(format -> format.decoder("shop.items", null))
            .toList();
    int refused = 0;
    int rounds = Integer.getInteger("rounds", 1_000);
    for (int i = 0; i < rounds; i++) {
      byte[] key = Topic.bytes(producer.key());
      byte[] value = Topic.bytes(producer.value(random.nextInt(4) == 0, 10));
      key = random.nextInt(8) == 0 ? damage(key, random) : key;
      value = random.nextInt(50) == 0 ? null : damage(value, random);
      Decoder decoder = decoders.get(i % decoders.size());
      try {
        decoder
            .decode(new SourceRecord("shop.items", i, key, value, List.of()))
            .forEach(EveryFormatTest::readAll);
        Formats.auto().decoder("shop.items", decoder.state());
      } catch (BadChangeException refusal) {
        refused++;
        assertThat(refusal.getMessage()).doesNotContain("secret");
      } catch (SetupException stop) {
        // Damage to a format number looks like a later release's record.
        assertThat(producer).isEqualTo(Producer.CDCSINK);
        assertThat(stop.getMessage()).contains("Upgrade cdcsink").doesNotContain("secret");
      } catch (RuntimeException e) {
        throw new AssertionError(value == null ? "null" : new String(value, UTF_8), e);
      }
    }
    assertThat(refused).isBetween(rounds / 20, rounds * 19 / 20);
  }

  @Test
  void aRecordThatFitsNoFormatSaysWhatWasSeenAndWhatToSet() {
    assertThat(new Topic(Formats.auto()).refusal("1", "{'id':1,'op':'secret','source':'secret'}"))
        .contains("no format", "[id, op, source]", "Set format", "rows")
        .doesNotContain("secret");
  }

  @Test
  void aRecordThatFitsSeveralNamesThemAndTheSettingDecides() {
    String value = "{'operation':'insert','table':'t','timestamp':1,'after':{},'__op':'c'}";

    assertThat(new Topic(Formats.auto()).refusal("1", value))
        .contains("several formats", "Set format to one of [flattened, plain]");
    assertThat(new Topic(Formats.plain()).one("1", value).table().name()).isEqualTo("t");
  }

  @Test
  void aRecordOfAnotherFormatThanTheOneSetSaysSo() {
    assertThat(new Topic(Formats.debezium()).refusal("1", Producer.PLAIN.value(false, 1)))
        .isEqualTo(
            "the record has no op. It has the fields [operation, table, after, timestamp], and format is set to debezium");
  }

  @ParameterizedTest
  @EnumSource
  void aByteOrderMarkAndALineEndingChangeNothing(Producer producer) {
    String value = producer.value(false, 9);
    Change clean = new Topic(Formats.auto()).one(producer.key(), value);

    Change saved = new Topic(Formats.auto()).one(producer.key(), "\uFEFF" + value + "\r\n");

    assertThat(saved.id()).isEqualTo(clean.id());
    assertThat(saved.after()).isEqualTo(clean.after());
  }

  @Test
  void aFileSavedAsOneArrayIsNamedAsSuch() {
    assertThat(new Topic(Formats.auto()).refusal(null, "[")).contains("JSON array", "one object");
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "VERSIONED"})
  void spaceAroundAHandWrittenTableIsNoPartOfItsName(Producer producer) {
    String value = producer.value(false, 1).replace("'items'", "' items '");

    assertThat(new Topic(Formats.auto()).one("1", value).table()).isEqualTo(Table.named("items"));
  }

  @Test
  void avroIsNamedAsSuch() {
    assertThat(new Topic(Formats.auto()).refusal("1", "\0\0\0\0\1\2")).contains("format-avro");
  }

  @Test
  void anUnknownNameListsTheKnown() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Formats.named("debezum"))
        .withMessage(
            "Unknown format 'debezum'. Use one of auto, debezium, versioned, flattened, rows, plain, geode, scylla-log, maxwell, canal, cdcsink");
  }

  private static byte[] damage(byte[] json, Random random) {
    return switch (random.nextInt(4)) {
      case 0 -> Damage.bytes(json, random);
      case 1 -> Damage.value(Damage.value(json, random), random);
      default -> Damage.value(json, random);
    };
  }

  /** Rows decode lazily, so damage can show only here. */
  private static void readAll(Change change) {
    assertThat(change.id()).isNotEmpty();
    for (Row row : Arrays.asList(change.before(), change.after(), change.metadata())) {
      if (row != null) {
        assertThat(JsonSlice.parse(row.toJson()).size()).isGreaterThanOrEqualTo(row.toMap().size());
      }
    }
  }
}
