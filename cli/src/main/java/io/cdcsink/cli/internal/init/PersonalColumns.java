package io.cdcsink.cli.internal.init;

import static java.util.stream.Collectors.joining;

import io.cdcsink.database.internal.outline.Outline.ColumnOutline;
import io.cdcsink.database.internal.outline.Outline.Reference;
import io.cdcsink.database.internal.outline.Outline.TableOutline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Points out the columns whose names suggest personal data or secrets. */
final class PersonalColumns {
  private static final int MAX_TABLES = 25;
  private static final Pattern PERSONAL =
      Pattern.compile(
          "(^|_)(e_?mail|(tele)?phone|mobile|fax|ssn|social_security|passport|national_id|tax_id|iban"
              + "|(credit_card|card_number|account_number)|cvv|(date_of_)?birth(_?date|day)?|dob"
              + "|(first|last|middle|full|given|family|maiden|sur|user)_?name|address|street"
              + "|post(al)?_?code|zip(_?code)?|ip|salary|gender|passw(or)?d|secret|token|api_key"
              + ")\\d*(_|$)");

  /** These only say something about such a column, as email_verified and address_id do. */
  private static final Pattern ABOUT =
      Pattern.compile(
          "^(is|has)_.*|.*((?<!national|tax)_id|_(at|count|type|verified|confirmed|enabled))$");

  private static final Pattern PEOPLE =
      Pattern.compile("(?i).*(user|customer|person|people|employee|member|patient|contact)s?");

  private PersonalColumns() {}

  static List<String> suggestion(ChosenTables tables) {
    Set<String> referenced = new HashSet<>();
    for (TableOutline table : tables.all()) {
      for (Reference reference : table.references()) {
        reference
            .columns()
            .forEach(
                (own, other) -> {
                  referenced.add(table.fullName() + "." + own);
                  referenced.add(reference.parent() + "." + other);
                });
      }
    }
    List<String> rules = new ArrayList<>();
    List<String> unlisted = new ArrayList<>();
    for (TableOutline table : tables.all()) {
      Map<String, List<String>> bySetting = new TreeMap<>(Comparator.reverseOrder());
      for (ColumnOutline column : table.columns()) {
        if (!column.isLogged() || !looksPersonal(table, column)) {
          continue;
        }
        String name = table.fullName() + "." + column.name();
        if (column.isKey() || referenced.contains(name) || rules.size() == MAX_TABLES) {
          unlisted.add(name);
        } else {
          // A hash is text, which a column of another type cannot hold.
          bySetting
              .computeIfAbsent(column.isText() ? "redact" : "drop", setting -> new ArrayList<>())
              .add(column.name());
        }
      }
      if (!bySetting.isEmpty()) {
        rules.add(
            bySetting.entrySet().stream()
                .map(setting -> setting.getKey() + ": " + YamlText.list(setting.getValue()))
                .collect(joining(", ", "  " + YamlText.scalar(tables.nameOf(table)) + ": {", "}")));
      }
    }
    return lines(rules, unlisted);
  }

  private static List<String> lines(List<String> rules, List<String> unlisted) {
    List<String> explanation = new ArrayList<>();
    List<String> yaml = new ArrayList<>();
    if (!rules.isEmpty()) {
      explanation.add(
          "These columns look personal, and are copied as they are. To hash or drop them,");
      explanation.add(
          "uncomment this before the first run, and set REDACT_SECRET to a long random text.");
      yaml.addAll(List.of("redactSecret: ${REDACT_SECRET}", "tables:"));
      yaml.addAll(rules);
    }
    if (!unlisted.isEmpty()) {
      explanation.add("Look at %s too, which may be personal.".formatted(YamlText.some(unlisted)));
    }
    return explanation.isEmpty() ? List.of() : YamlText.suggestion(explanation, yaml);
  }

  private static boolean looksPersonal(TableOutline table, ColumnOutline column) {
    String words =
        column
            .name()
            .replaceAll("([a-z])([A-Z])", "$1_$2")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[ -]", "_");
    return (PERSONAL.matcher(words).find() && !ABOUT.matcher(words).matches())
        || (words.equals("name") && PEOPLE.matcher(table.name()).matches());
  }
}
