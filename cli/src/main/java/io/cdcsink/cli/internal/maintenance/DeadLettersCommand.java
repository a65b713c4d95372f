package io.cdcsink.cli.internal.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.cli.internal.command.PipelineCommand;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.Validate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cdcsink dead-letters}. */
@Command(
    name = "dead-letters",
    description = "Lists, shows, redrives or discards a pipeline's dead letters.",
    subcommands = {
      DeadLettersCommand.ListAll.class,
      DeadLettersCommand.Show.class,
      DeadLettersCommand.Redrive.class,
      DeadLettersCommand.Discard.class
    })
public final class DeadLettersCommand {
  private DeadLettersCommand() {}

  private abstract static class DeadLetterCommand extends PipelineCommand {
    @Parameters(index = "1..*", paramLabel = "ID", description = "Only these letters.")
    private List<String> ids = new ArrayList<>();

    @Option(names = "--sink", paramLabel = "NAME", description = "Only those of this sink.")
    private @Nullable String sink;

    @Option(names = "--table", paramLabel = "TABLE", description = "Only those of this table.")
    private @Nullable String table;

    @Option(
        names = "--key",
        paramLabel = "TABLE:KEY",
        description = "Only those of this row. With --table, give the key alone.")
    private @Nullable String key;

    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        description = "Only those whose reason holds this text.")
    private String reason = "";

    DeadLetters letters(Printer out) {
      DeadLetters letters = DeadLetters.of(pipeline()).progress(out).where(this::isWanted);
      if (key == null) {
        return letters;
      } else if (table != null) {
        return letters.withKey(table, key);
      }
      int colon = key.indexOf(':');
      Validate.isTrue(colon > 0, "Write that flag as in --key orders:42");
      return letters.withKey(key.substring(0, colon), key.substring(colon + 1));
    }

    boolean namesLetters() {
      return !ids.isEmpty() || key != null;
    }

    private boolean isWanted(DeadLetter letter) {
      Change change = letter.change();
      return (ids.isEmpty() || ids.contains(DeadLetters.id(letter)))
          && (sink == null || sink.equals(letter.sink()))
          && (table == null || (change != null && change.table().isCalled(table)))
          && letter.reason().contains(reason);
    }

    String none() {
      return !namesLetters() && sink == null && table == null && reason.isEmpty()
          ? "There are no dead letters."
          : "No dead letter matches.";
    }
  }

  @Command(name = "list", description = "Counts them by reason, without their rows.")
  static final class ListAll extends DeadLetterCommand {
    @Override
    protected int run(Printer out) {
      DeadLetters.Listing listing = letters(out).list();
      out.result(
          "done",
          Row.empty().with("groups", listing.groups()).with("damaged", listing.damaged()),
          () -> print(listing, out));
      return ExitCode.OK;
    }

    private void print(DeadLetters.Listing listing, Printer out) {
      for (DeadLetters.Group group : listing.groups()) {
        out.line("%s  %s", group.count(), group.reason());
        out.line(
            "    sink %s, table %s, last at %s, such as %s",
            requireNonNullElse(group.sink(), "(all)"),
            requireNonNullElse(group.table(), "(unknown)"),
            group.last(),
            String.join(" ", group.examples()));
      }
      if (listing.groups().isEmpty()) {
        out.line(none());
      }
      if (listing.damaged() > 0) {
        out.line("Damaged entries, which a redrive leaves alone: %s", listing.damaged());
      }
    }
  }

  @Command(name = "show", description = "Prints them, without what the pipeline redacts or drops.")
  static final class Show extends DeadLetterCommand {
    @Option(names = "--unredacted", description = "Print the original records and the detail.")
    private boolean unredacted;

    private boolean any;

    @Override
    protected int run(Printer out) {
      DeadLetters letters = letters(out);
      out.<DeadLetter>results(
          Row.empty(),
          "letters",
          unredacted ? letters::forEachUnredacted : letters::forEach,
          letter ->
              Row.fromJson(letter.toJson())
                  .mergedOver(Row.empty().with("id", DeadLetters.id(letter)))
                  .toMap(),
          letter -> print(letter, out));
      out.text(
          () -> {
            if (!any) {
              out.line(none());
            }
          });
      return ExitCode.OK;
    }

    private void print(DeadLetter letter, Printer out) {
      any = true;
      Change change = letter.change();
      out.line("%s  %s", DeadLetters.id(letter), letter.reason());
      out.line(
          "  sink %s, at %s, attempts %s",
          requireNonNullElse(letter.sink(), "(all)"), letter.time(), letter.attempts());
      if (change != null) {
        out.line(
            "  %s of %s, key %s, version %s",
            change.operation(), change.table(), change.key().id(), change.version());
      }
      if (letter.detail() != null) {
        out.line("  detail: %s", letter.detail());
      }
      for (DeadLetter.Original original : letter.records()) {
        SourceRecord record = original.record();
        out.line("  %s at %s", original.partition(), String.valueOf(record.offset()));
        out.line("    key:   %s%n    value: %s", text(record.key()), text(record.value()));
      }
    }

    private static @Nullable String text(byte @Nullable [] bytes) {
      return bytes == null ? null : new String(bytes, UTF_8);
    }
  }

  @Command(
      name = "redrive",
      description =
          "Sends them again, through the guard, to the sink that failed. Exits with 1 if any are left.")
  static final class Redrive extends DeadLetterCommand {
    @Override
    protected int run(Printer out) {
      DeadLetters.Redriven done = letters(out).redrive();
      boolean all = done.failedAgain() + done.refused() == 0;
      out.result(
          all ? "done" : "incomplete",
          Row.empty()
              .with("resolved", done.resolved())
              .with("mended", done.mended())
              .with("failedAgain", done.failedAgain())
              .with("refused", done.refused())
              .with("sinks", done.sinks()),
          () -> print(done, out));
      return all ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void print(DeadLetters.Redriven done, Printer out) {
      out.line(
          done.sinks().isEmpty() && done.refused() == 0 ? none() : "Resolved %s; failed again %s.",
          done.resolved(),
          done.failedAgain());
      done.sinks()
          .forEach(
              (sink, s) ->
                  out.line(
                      "  %s: applied %s, overtaken by a newer change %s, done before %s",
                      sink, s.applied(), s.stale() + s.superseded(), s.replayed()));
      if (done.mended() > 0) {
        out.line("Mended %s that only partial changes had overtaken.", done.mended());
      }
      if (done.refused() > 0) {
        out.line(
            "Refused %s: their sink is gone, or they are older than its retention and could undo a delete. verify --repair mends such rows.",
            done.refused());
      }
    }
  }

  @Command(
      name = "discard",
      description = "Removes for good those that IDs or --key name. Exits with 1 if none matches.")
  static final class Discard extends DeadLetterCommand {
    @Override
    protected int run(Printer out) {
      Validate.isTrue(namesLetters(), "Name the letters to discard, by their ids or with --key");
      long discarded = letters(out).discard();
      out.result(
          discarded > 0 ? "done" : "incomplete",
          Row.empty().with("discarded", discarded),
          () -> out.line(discarded > 0 ? "Discarded %s." : none(), discarded));
      return discarded > 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }
}
