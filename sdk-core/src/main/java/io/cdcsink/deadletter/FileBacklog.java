package io.cdcsink.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.ByteOrderMark;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The dead letters in a file, up to the length that it had. */
final class FileBacklog implements Backlog {
  private final LetterFile file;
  private @Nullable Object identity;
  private long length;

  FileBacklog(LetterFile file) {
    this.file = file;
    if (Files.exists(file.path())) {
      io(
          () -> {
            identity = file.identity();
            length = Files.size(file.path());
          });
    }
  }

  @Override
  public void forEach(Consumer<String> letters) {
    if (length == 0) {
      return;
    }
    io(
        () -> {
          try (var lines =
              new BufferedReader(
                  new InputStreamReader(
                      new Prefix(Files.newInputStream(file.path()), length), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
              String letter = ByteOrderMark.strip(line).strip();
              if (!letter.isEmpty()) {
                letters.accept(letter);
              }
            }
          }
        });
  }

  @Override
  public void replaceBy(Iterable<String> kept) {
    if (length > 0) {
      io(() -> file.locked(old -> rewrite(old, kept)));
    }
  }

  private void rewrite(FileChannel old, Iterable<String> kept) throws IOException {
    if (!Objects.equals(identity, file.identity()) || old.size() < length) {
      throw new SetupException(
          file.path() + " was replaced meanwhile, and is left as it is. Try again.");
    }
    Path real = file.path().toRealPath();
    Path draft = real.resolveSibling(real.getFileName() + ".tmp");
    // A copy has the owner and permissions that the pipeline needs to go on appending.
    Files.copy(
        real, draft, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
    try (FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE).truncate(0)) {
      OutputStream bytes = Channels.newOutputStream(out);
      for (String letter : kept) {
        bytes.write((letter + "\n").getBytes(UTF_8));
      }
      Channels.newInputStream(old.position(length)).transferTo(bytes);
      out.force(true);
    }
    Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
  }

  private interface Io {
    void run() throws IOException;
  }

  private void io(Io work) {
    try {
      work.run();
    } catch (IOException e) {
      throw new SetupException("Cannot use the dead letters in " + file.path() + ": " + e + ".", e);
    }
  }

  /** The first bytes of a stream. */
  private static final class Prefix extends FilterInputStream {
    private long left;

    Prefix(InputStream in, long length) {
      super(in);
      left = length;
    }

    @Override
    public int read(byte[] buffer, int from, int wanted) throws IOException {
      int read = left == 0 ? -1 : in.read(buffer, from, (int) Math.min(wanted, left));
      left -= Math.max(read, 0);
      return read;
    }

    @Override
    public void close() throws IOException {
      LetterFile.closeInTurn(in);
    }
  }
}
