package io.cdcsink.documents.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;
import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Shape;
import io.cdcsink.documents.internal.stage.DocumentsStage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The top-level key {@code documents}. */
public final class DocumentsExtension implements PipelineExtension {
  private static final ConfigKey COLUMNS =
      new ConfigKey("columns", listOf(TEXT), "The only columns to keep. Default: all.");
  private static final ConfigKey WITH =
      new ConfigKey(
          "with",
          mapOf(ConfigType.recursive("join", DocumentsExtension::join)),
          "Fields that hold rows of other tables.");
  private static final ConfigKey KEY =
      new ConfigKey(
          "documents",
          mapOf(
              sectionOf(
                  new ConfigKey("root", TEXT, "The table that has a row for each document."),
                  COLUMNS,
                  WITH)),
          "Joined documents by name, which sinks get as tables.");

  private static ConfigType join() {
    return sectionOf(
        new ConfigKey("table", TEXT, "The table whose rows the field holds."),
        new ConfigKey(
            "join",
            mapOf(TEXT),
            "Each column of the parent, with this table's column that matches it."),
        new ConfigKey("many", FLAG, "Whether the field is an array, and not one object or null."),
        COLUMNS,
        WITH);
  }

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public void configure(Setting settings, CdcPipeline.Builder pipeline) {
    List<Shape> documents = new ArrayList<>();
    var joins = new AtomicInteger();
    for (Setting document : settings.entries().values()) {
      Setting root = document.section().required("root");
      documents.add(
          fill(root.as(table -> Shape.of(table, root.place(), false)), document, 0, joins));
    }
    settings
        .entries()
        .forEach((name, document) -> document.run(() -> Definition.checkName(name, documents)));
    pipeline.documents(
        DocumentsStage.factory(
            new Definition(documents),
            DocumentStateExtension.store(settings),
            DocumentStateExtension.limits(settings)));
  }

  /** YAML's aliases can make a tree endless or vast, so its limits are checked on the way down. */
  private static Shape fill(Shape bare, Setting setting, int depth, AtomicInteger joins) {
    if (depth > Shape.MAX_DEPTH) {
      throw setting.error(requireNonNull(Shape.tooDeep().getMessage()));
    } else if (joins.incrementAndGet() > Definition.MAX_PARTS) {
      throw setting.error("documents can have at most " + Definition.MAX_PARTS + " joins in all");
    }
    Section section = setting.section();
    Shape shape = setting.check(() -> bare.named(setting.name()));
    Setting columns = section.optional("columns").orElse(null);
    if (columns != null) {
      shape = shape.withColumns(List.of(columns.names()), columns.place());
    }
    for (Setting field : section.optional("with").map(Setting::entries).orElse(Map.of()).values()) {
      Shape parent = shape;
      Shape child = fill(readJoin(field.section()), field, depth + 1, joins);
      shape = field.check(() -> parent.with(child));
    }
    return shape;
  }

  private static Shape readJoin(Section section) {
    Setting table = section.required("table");
    Shape shape = table.as(name -> Shape.of(name, table.place(), section.isOn("many")));
    for (Setting pair : section.required("join").entries().values()) {
      Shape before = shape;
      shape = pair.as(own -> before.on(pair.name(), own, pair.place()));
    }
    return shape;
  }
}
