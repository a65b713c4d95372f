package io.cdcsink.documents.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileStoreTest extends StoreContract {
  @TempDir Path folder;

  @Override
  Store connect() {
    return new FileStore(folder.resolve("a ?#% b/state.db"));
  }

  @Test
  void onlyItsOwnerCanReadTheFile() throws IOException {
    assertThat(Files.getPosixFilePermissions(folder.resolve("a ?#% b/state.db")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(Files.size(folder.resolve("a ?#% b/state.db"))).isPositive();
  }

  @Test
  void aFileOfAnotherKindIsRefusedAndLeftAlone() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "my notes ".repeat(100));
    var store = new FileStore(notes);
    assertThatThrownBy(() -> store.open().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("notes.txt cannot be used");
    store.close().block();
    assertThat(notes).hasContent("my notes ".repeat(100));
  }
}
