package io.cdcsink.iceberg.internal.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.ResolvingFileIO;
import org.jspecify.annotations.Nullable;

/** Reads and writes local files without Hadoop, and leaves object stores to Iceberg. */
@SuppressWarnings("serial") // never serialised
public final class WarehouseFileIO extends ResolvingFileIO {

  @Override
  public InputFile newInputFile(String location) {
    Path local = localPath(location);
    return local == null ? super.newInputFile(location) : new LocalFile(location, local).input();
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return localPath(location) == null
        ? super.newInputFile(location, length)
        : newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    Path local = localPath(location);
    return local == null ? super.newOutputFile(location) : new LocalFile(location, local);
  }

  @Override
  public void deleteFile(String location) {
    Path local = localPath(location);
    if (local == null) {
      super.deleteFile(location);
      return;
    }
    try {
      Files.deleteIfExists(local);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  /** Iceberg's locations are not escaped as URIs are. */
  private static @Nullable Path localPath(String location) {
    return location.startsWith("/") || location.startsWith("file:")
        ? Path.of(location.replaceFirst("^file:", ""))
        : null;
  }
}
