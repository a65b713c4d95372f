package io.cdcsink.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class VersionedTest {
  @Test
  void takesItsVersionAndTableFromTheTopAndAKeyOfPlainText() {
    Change change =
        new Topic(Formats.auto())
            .one(
                "AB-1:w2",
                """
        {'op':'u','ts_ms':1000,'tx_id':'9f2c','table':'products','source':{'connector':'mysql','db':'shop'},
         'after':{'sku':'AB-1'},'version':9007199254740993}""");

    assertThat(change.version()).isEqualTo(Version.of("v", 9007199254740993L));
    assertThat(change.table()).isEqualTo(new Table("", "shop", "", "products"));
    assertThat(change.key().id()).isEqualTo("AB-1:w2");
    assertThat(change.sourceTime()).isEqualTo(Instant.ofEpochSecond(1));
    assertThat(change.transactionId()).isEqualTo("9f2c");
  }

  @Test
  void refusesAVersionThatIsMissingOrNoWholeNumber() {
    var topic = new Topic(Formats.versioned());

    assertThat(topic.refusal("k", "{'op':'d','table':'t'}")).contains("no version");
    assertThat(topic.refusal("k", "{'op':'d','table':'t','version':-1}"))
        .contains("version is not a whole number");
  }
}
