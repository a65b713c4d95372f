package io.cdcsink.internal.shared;

import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Keeps files that hold rows from other users, where the file system has POSIX modes. Blocks. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rw-------");

  private PrivateFiles() {}

  /** Makes the file with mode 0600 if it is missing, and otherwise {@link #protect protects} it. */
  public static void create(Path file) throws IOException {
    if (hasModes(file)) {
      try {
        Files.createFile(file, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
      } catch (FileAlreadyExistsException e) {
        protect(file);
      }
    }
  }

  /** Gives mode 0600 to a file that everyone can read. One that a group shares stays as it is. */
  public static void protect(Path file) throws IOException {
    if (hasModes(file)
        && Files.isRegularFile(file)
        && Files.getPosixFilePermissions(file).contains(OTHERS_READ)) {
      Files.setPosixFilePermissions(file, OWNER_ONLY);
    }
  }

  /** Whether the file can be written, or made with its folders. This changes nothing. */
  public static boolean canWrite(Path file) {
    Path whole = file.toAbsolutePath();
    Path existing = whole;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    return Files.isWritable(existing) && Files.isDirectory(existing) != existing.equals(whole);
  }

  private static boolean hasModes(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
