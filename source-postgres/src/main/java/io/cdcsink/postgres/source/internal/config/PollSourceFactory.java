package io.cdcsink.postgres.source.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.COUNT;
import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.postgres.source.PostgresSource;
import io.cdcsink.source.Source;

/** The {@code poll} source: one PostgreSQL table. */
public final class PollSourceFactory implements SourceFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "poll",
          sectionOf(
              ConnectionKeys.ALL,
              new ConfigKey("table", TEXT, "The table to poll."),
              new ConfigKey("byId", TEXT, "A column whose value rises with each new row."),
              new ConfigKey("byUpdatedAt", TEXT, "A column with the time of a row's last change."),
              new ConfigKey(
                  "changeColumns",
                  sectionOf(
                      new ConfigKey("table", TEXT, "The column with the changed table's name."),
                      new ConfigKey("operation", TEXT, "The column with the operation."),
                      new ConfigKey("before", TEXT, "The column with the old row."),
                      new ConfigKey("after", TEXT, "The column with the new row.")),
                  "The columns of a table whose rows are changes."),
              new ConfigKey("payloadColumn", TEXT, "The column that holds a whole record."),
              new ConfigKey("timeColumn", TEXT, "The column with a change's source time."),
              new ConfigKey(
                  "clockTolerance", DURATION, "How far the writers' clocks may be behind."),
              new ConfigKey("pageSize", COUNT, "The most rows in one query."),
              new ConfigKey("interval", DURATION, "The wait between polls."),
              new ConfigKey("stopAt", choice("never", "end"), "Where a run stops.")),
          "Polls a PostgreSQL table.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public Source create(Setting settings) {
    Section section = settings.section();
    PostgresSource.Builder source =
        ConnectionKeys.read(
            section,
            PostgresSource::builder,
            PostgresSource.Builder::credentials,
            PostgresSource.Builder::password,
            PostgresSource.Builder::caCertificate);
    section.required("table").as(source::table);
    section.read("byId", Setting::text, source::byId);
    section.read("byUpdatedAt", Setting::text, source::byUpdatedAt);
    section.read(
        "changeColumns",
        Setting::section,
        columns ->
            source.changeColumns(
                columns.required("table").text(),
                columns.required("operation").text(),
                columns.required("before").text(),
                columns.required("after").text()));
    section.read("payloadColumn", Setting::text, source::payloadColumn);
    section.read("timeColumn", Setting::text, source::timeColumn);
    section.read("clockTolerance", Setting::duration, source::clockTolerance);
    section.read("pageSize", Setting::count, source::pageSize);
    section.read("interval", Setting::duration, source::interval);
    if (section.optional("stopAt").map(Setting::choice).orElse("never").equals("end")) {
      source.stopAtEnd();
    }
    return source.build();
  }
}
