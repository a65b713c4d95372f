package io.cdcsink.documents.internal.store;

import static java.util.Objects.requireNonNull;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.shared.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A SQLite file. Its page cache is outside the heap, and a tool can open it beside a run. */
public final class FileStore implements Store {
  private static final int CACHE_KIB = 64 << 10;
  private static final int BUSY_MILLIS = 10_000;
  private static final Set<SQLiteErrorCode> PASSING =
      Set.of(
          SQLiteErrorCode.SQLITE_BUSY,
          SQLiteErrorCode.SQLITE_LOCKED,
          SQLiteErrorCode.SQLITE_FULL,
          SQLiteErrorCode.SQLITE_IOERR);

  private final Path path;
  private volatile @Nullable Scheduler thread;
  private @Nullable SqliteTransaction file;

  public FileStore(Path path) {
    this.path = path.toAbsolutePath();
  }

  /** The default: a file in this folder that is named after the pipeline. */
  public static Function<String, Store> in(Path folder) {
    return pipeline ->
        new FileStore(
            folder.resolve(pipeline.replaceAll("[^\\p{L}\\p{N}._-]", "_") + "-documents.db"));
  }

  @Override
  public Flux<Finding> check() {
    return Finding.blocking(
        findings -> {
          if (!PrivateFiles.canWrite(path)) {
            findings.accept(
                Finding.problem(
                    "Cannot write %s. Name a file in a folder that is writable.".formatted(path)));
          }
        });
  }

  @Override
  public Mono<Void> open() {
    return Mono.defer(
        () -> {
          thread =
              Schedulers.newBoundedElastic(1, Integer.MAX_VALUE, "cdcsink-documents", 60, true);
          return onThread(this::connect).then();
        });
  }

  private synchronized boolean connect() throws SQLException {
    try {
      Files.createDirectories(requireNonNull(path.getParent()));
      PrivateFiles.create(path);
    } catch (IOException e) {
      throw new SetupException(
          "%s cannot be made (%s). Name a file in a folder that is writable".formatted(this, e), e);
    }
    var config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setGetGeneratedKeys(false);
    Connection connection = config.createConnection("jdbc:sqlite:" + path.toUri());
    var opened = new SqliteTransaction(connection);
    file = opened;
    if (opened.hasForeignTables()) {
      throw new SetupException(this + " is another program's database. Name another file");
    }
    opened.execute("PRAGMA journal_mode = WAL");
    opened.execute("PRAGMA synchronous = FULL");
    // So that a value that is deleted, or redacted later, does not linger in free space.
    opened.execute("PRAGMA secure_delete = ON");
    opened.execute("PRAGMA cache_size = -" + CACHE_KIB);
    opened.execute("PRAGMA wal_autocheckpoint = 16000");
    opened.execute("PRAGMA journal_size_limit = " + (128 << 20));
    opened.execute(SqliteTransaction.CREATE);
    return true;
  }

  @Override
  public <T> Mono<T> transact(Function<Transaction, T> work) {
    return onThread(() -> inTransaction(work));
  }

  private synchronized <T> T inTransaction(Function<Transaction, T> work) throws SQLException {
    SqliteTransaction open = file;
    if (open == null) {
      throw new UnavailableException(this + " is closed");
    }
    open.execute("BEGIN IMMEDIATE");
    boolean committed = false;
    try {
      T result = work.apply(open);
      open.execute("COMMIT");
      committed = true;
      return result;
    } finally {
      if (!committed) {
        open.rollBack();
      }
    }
  }

  private <T> Mono<T> onThread(Callable<T> work) {
    return Mono.defer(
            () -> {
              Scheduler current = thread;
              return current == null
                  ? Mono.error(new UnavailableException(this + " is closed"))
                  : Loop.safely(() -> Mono.fromCallable(work)).subscribeOn(current);
            })
        .onErrorMap(
            error -> Exceptions.unwrap(error) instanceof SQLException sql ? classify(sql) : error);
  }

  private CdcException classify(SQLException error) {
    SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(error.getErrorCode() & 0xFF);
    return PASSING.contains(code)
        ? new UnavailableException(this + " cannot be used now: " + code.message, error)
        : new SetupException(
            "%s cannot be used: %s. Check that it is writable. If it is damaged, remove it, and the log refills it"
                .formatted(this, code.message),
            error);
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public Mono<Void> close() {
    return Mono.defer(
        () -> {
          Scheduler current = thread;
          return current == null
              ? Mono.empty()
              : onThread(this::disconnect)
                  .then()
                  .publishOn(Schedulers.boundedElastic())
                  .doFinally(signal -> current.dispose());
        });
  }

  private synchronized boolean disconnect() throws SQLException {
    SqliteTransaction open = file;
    file = null;
    thread = null;
    if (open != null) {
      open.close();
    }
    return true;
  }

  @Override
  public String toString() {
    return "the documents' state in " + path;
  }
}
