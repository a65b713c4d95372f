package io.cdcsink.internal.tools;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.format.Format;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.engine.intake.Declarations;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A pipeline as the tools see it. Immutable. */
public final class PipelineView {
  final Plan plan;
  private final Revision revision;
  private final @Nullable PipelineView firstStage;
  private final List<SinkView> sinks;

  private PipelineView(Plan plan, @Nullable PipelineView firstStage) {
    this.firstStage = firstStage;
    this.plan = plan;
    revision = Revisions.of(plan);
    sinks = plan.routes().stream().map(route -> new SinkView(plan, revision, route)).toList();
  }

  public static PipelineView of(CdcPipeline pipeline) {
    return new PipelineView(Plan.of(pipeline), null);
  }

  public String name() {
    return plan.name();
  }

  /** Null if the pipeline has none. {@link #sinks()} lacks the sinks that get only documents. */
  public @Nullable DocumentsView documents() {
    Plan.Documents documents = plan.documents();
    return documents == null
        ? null
        : new DocumentsView(plan, documents.stage(), new PipelineView(documents.plan(), this));
  }

  /** Whether this is {@link DocumentsView#stage()}, whose state can always refill a copy. */
  public boolean isSecondStage() {
    return firstStage != null;
  }

  /** The stage that reads the pipeline's source: this one, unless it is the second. */
  public PipelineView firstStage() {
    return requireNonNullElse(firstStage, this);
  }

  public Source source() {
    return plan.source();
  }

  public Format format() {
    return plan.format();
  }

  public @Nullable CheckpointStore checkpointStore() {
    return plan.checkpoints();
  }

  public @Nullable DeadLetterQueue deadLetters() {
    return plan.deadLetters();
  }

  /** In the pipeline's order. */
  public List<SinkView> sinks() {
    return sinks;
  }

  /** The sinks whose rows can be read back. */
  public List<SinkView> readableSinks() {
    return sinks.stream().filter(sink -> sink.sink().copy() != null).toList();
  }

  /** Throws an {@link IllegalArgumentException} if no sink has the name. */
  public SinkView sink(String name) {
    if (plan.allSinkNames().contains(name) && !plan.sinkNames().contains(name)) {
      throw new IllegalArgumentException(
          "Sink " + name + " gets only joined documents, which this command does not cover");
    }
    return sinks.stream()
        .filter(sink -> sink.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No sink is named %s, only %s"
                        .formatted(name, List.copyOf(plan.allSinkNames()))));
  }

  /** A new decoder for the pipeline's log. */
  public LogDecoder decoder() {
    return new LogDecoder(plan.format(), plan.declared());
  }

  /** Like {@link #decoder()}, with the declared keys and no declared type or epoch. */
  public LogDecoder untypedDecoder() {
    return new LogDecoder(
        plan.format(), new Plan.Declared(plan.declared().keys(), Map.of(), List.of()));
  }

  /** Adds the declared keys, types and epochs to a change that the format decoded. */
  public Function<Change, List<Change>> declarations() {
    return new Declarations(plan.declared())::apply;
  }

  /** Empty if the table's key is not declared. */
  public List<String> declaredKey(Table table) {
    return requireNonNullElse(table.findIn(plan.declared().keys()), List.of());
  }

  public @Nullable Schema declaredTypes(Table table) {
    return table.findIn(plan.declared().types());
  }

  /** Applies the filters and mappings that come before every sink's own. */
  public Shaped shape(Change change) {
    return Shaped.by(plan::shape, change);
  }

  /**
   * Hides the columns that the pipeline or any sink redacts or drops, in changes that are not
   * shaped yet.
   */
  public Redactions redactions() {
    return new Redactions(plan.steps(), plan.routes());
  }

  /**
   * The steps applied before an operator sees a change: the pipeline's mappings, and every sink's
   * redactions.
   */
  public List<UnaryOperator<Change>> mappingsForDisplay() {
    List<UnaryOperator<Change>> mappings = new ArrayList<>();
    for (Step step : plan.steps()) {
      if (step instanceof Step.Mapping mapping) {
        mappings.add(mapping::apply);
      }
    }
    mappings.add(new Redactions(List.of(), plan.routes()));
    return mappings;
  }

  /** Tells the check of the pipeline's names which columns its runs have seen, as a start does. */
  public void resumeNames(Supplier<Collection<Checkpoint>> checkpoints) {
    if (plan.format() instanceof CheckedFormat) {
      checkpoints.get().forEach(each -> CheckedFormat.resume(plan.format(), each.formatState()));
    }
  }

  public boolean hasDatabase() {
    return plan.database() != null;
  }

  /** Connects to the source database, and blocks. The checkpoints name the tables of a lost log. */
  public SourceTables openDatabase(Collection<Checkpoint> checkpoints) {
    return SourceTables.open(plan, checkpoints);
  }

  /** How many changes may fail before a run stops: none, unless there is a dead-letter queue. */
  public int toleratedFailures() {
    return plan.deadLetters() == null ? 0 : plan.deadLetterLimit().max();
  }

  public Stops stops() {
    return new Stops(plan, revision);
  }
}
