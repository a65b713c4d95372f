package io.cdcsink.iceberg.internal.catalog;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * One table's metadata files, v1.metadata.json and on. A commit links a finished file to the next
 * name. Unlike a rename, a link fails if the name is taken, so only one process can win.
 */
final class FolderTableOperations implements TableOperations {
  private static final Pattern VERSION = Pattern.compile("v(\\d{1,18})\\.metadata\\.json");

  private final Path folder;
  private final FileIO io;
  private @Nullable TableMetadata current;
  private long version;

  FolderTableOperations(Path folder, FileIO io) {
    this.folder = folder;
    this.io = io;
  }

  @Override
  public @Nullable TableMetadata current() {
    return current == null ? refresh() : current;
  }

  @Override
  public @Nullable TableMetadata refresh() {
    try {
      long newest = newestVersion();
      TableMetadata found =
          newest == 0 ? null : TableMetadataParser.read(io, file(newest).toString());
      if (current != null && (found == null || !found.uuid().equals(current.uuid()))) {
        throw new NoSuchTableException("The table in %s has just been dropped", folder.getParent());
      }
      // Iceberg compares metadata by reference.
      if (newest != version) {
        current = found;
        version = newest;
      }
      if (newest > 0 && Files.isWritable(folder)) {
        writeHint(newest); // a writer may have crashed before it did
      }
      return current;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    if (base != refresh()) {
      throw new CommitFailedException("Another writer has committed");
    }
    Path draft = folder.resolve("draft-" + UUID.randomUUID() + ".metadata.json");
    try {
      TableMetadataParser.write(next, io.newOutputFile(draft.toString()));
      Files.createLink(file(version + 1), draft);
    } catch (FileAlreadyExistsException e) {
      throw new CommitFailedException(e, "Another writer has committed");
    } catch (IOException e) {
      throw new CommitStateUnknownException(e); // a network file system may have made the link
    } finally {
      boolean unused = draft.toFile().delete();
    }
    try {
      finishCommit(next);
    } catch (IOException | RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  private void finishCommit(TableMetadata next) throws IOException {
    LocalFile.syncFolder(folder);
    // Old files go oldest first. So while the base is there, the new name was never used before.
    if (version > 0 && !Files.exists(file(version))) {
      throw new IOException("Other writers have gone far ahead during this commit");
    }
    refresh();
    long oldestKept =
        version
            - next.propertyAsInt(
                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT);
    if (next.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
      for (long old : versions()) {
        if (old < oldestKept) {
          Files.deleteIfExists(file(old));
        }
      }
    }
  }

  /** Other engines start from the hint, so a slow writer must not leave it behind. */
  private void writeHint(long newest) throws IOException {
    Path hint = folder.resolve("version-hint.text");
    for (long wanted = newest;
        wanted > 0 && !(Files.exists(hint) && Files.readString(hint).equals(Long.toString(wanted)));
        wanted = newestVersion()) {
      Path draft = folder.resolve(UUID.randomUUID() + ".draft");
      Files.writeString(draft, Long.toString(wanted));
      Files.move(draft, hint, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private long newestVersion() throws IOException {
    long[] versions = versions();
    return versions.length == 0 ? 0 : versions[versions.length - 1];
  }

  private long[] versions() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> VERSION.matcher(String.valueOf(file.getFileName())))
          .filter(Matcher::matches)
          .mapToLong(name -> Long.parseLong(name.group(1)))
          .sorted()
          .toArray();
    } catch (NoSuchFileException noTable) {
      return new long[0];
    }
  }

  private Path file(long number) {
    return folder.resolve("v" + number + ".metadata.json");
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return folder.resolve(name).toString();
  }

  @Override
  public LocationProvider locationProvider() {
    TableMetadata metadata = requireNonNull(current());
    return LocationProviders.locationsFor(metadata.location(), metadata.properties());
  }
}
