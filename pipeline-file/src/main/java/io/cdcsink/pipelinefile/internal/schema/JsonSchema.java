package io.cdcsink.pipelinefile.internal.schema;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** Turns declared keys into a JSON Schema of draft 7, which every YAML editor reads. */
public final class JsonSchema {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String VARIABLE = "\\$\\{[A-Za-z_]";

  private final ObjectNode definitions = JSON.createObjectNode();
  private final Map<ConfigType, List<String>> alternatives;

  private JsonSchema(Map<ConfigType, List<String>> alternatives) {
    this.alternatives = alternatives;
  }

  /** {@code alternatives} has each section that needs exactly one of some keys, with those keys. */
  public static String of(ConfigType.SectionOf file, Map<ConfigType, List<String>> alternatives) {
    var schema = new JsonSchema(alternatives);
    ObjectNode root = JSON.createObjectNode();
    root.put("$schema", "http://json-schema.org/draft-07/schema#");
    root.put("title", "A cdcsink pipeline file");
    root.setAll(schema.section(file));
    root.put("type", "object").set("definitions", schema.definitions);
    try {
      var lines = new DefaultPrettyPrinter().withObjectIndenter(new DefaultIndenter("  ", "\n"));
      return JSON.writer(lines).writeValueAsString(root) + "\n";
    } catch (JsonProcessingException e) {
      throw new AssertionError("A tree can always be written", e);
    }
  }

  private ObjectNode of(ConfigType type) {
    if (type instanceof ConfigType.Scalar scalar) {
      return defined(scalar.name().toLowerCase(Locale.ROOT), () -> scalar(scalar));
    } else if (type instanceof ConfigType.Choice choice) {
      ObjectNode words = JSON.createObjectNode();
      choice.words().forEach(words.putArray("enum")::add);
      return anyOf(words, text(inAnyCase(choice.words())));
    } else if (type instanceof ConfigType.ListOf list) {
      return anyOf(typed("array").set("items", of(list.item())), of(list.item()));
    } else if (type instanceof ConfigType.MapOf map) {
      return typed("object", "null").set("additionalProperties", of(map.value()));
    } else if (type instanceof ConfigType.Either either) {
      return anyOf(of(either.shortForm()), of(either.mapping()));
    } else if (type instanceof ConfigType.Recursive recursive) {
      return defined(recursive.name() + "Section", () -> of(recursive.definition().get()));
    }
    var section = (ConfigType.SectionOf) type;
    return alternatives.containsKey(section)
        ? defined(
            "oneOf" + String.join("-", alternatives.get(section)).replaceAll("[^\\w-]", ""),
            () -> section(section))
        : section(section);
  }

  private ObjectNode section(ConfigType.SectionOf section) {
    List<String> oneOf = alternatives.get(section);
    ObjectNode schema = oneOf == null ? typed("object", "null") : typed("object");
    ObjectNode properties = schema.put("additionalProperties", false).putObject("properties");
    for (ConfigKey key : section.keys()) {
      ObjectNode value = of(key.type());
      // In draft 7, nothing beside a $ref counts.
      properties.set(
          key.name(),
          (value.has("$ref") ? anyOf(value) : value).put("description", key.description()));
    }
    if (oneOf != null) {
      ArrayNode choices = schema.putArray("oneOf");
      oneOf.forEach(key -> choices.addObject().putArray("required").add(key));
    }
    return schema;
  }

  private ObjectNode defined(String name, Supplier<ObjectNode> definition) {
    if (!definitions.has(name)) {
      definitions.putObject(name).setAll(definition.get());
    }
    return JSON.createObjectNode().put("$ref", "#/definitions/" + name);
  }

  /** The file reads any scalar as the text that it is written as. */
  private static ObjectNode scalar(ConfigType.Scalar scalar) {
    return switch (scalar) {
      case TEXT, PATH -> typed("string", "number", "boolean");
      case FLAG ->
          anyOf(
              typed("boolean"),
              text(inAnyCase(List.of("true", "false", "yes", "no", "on", "off"))));
      case COUNT -> anyOf(typed("integer").put("minimum", 0), text("\\d[\\d_]*"));
      case SIZE -> anyOf(typed("integer").put("minimum", 0), text("\\d+ *(([KkMmGg][Ii]?)?[Bb])?"));
      case DURATION ->
          text("\\d+ *" + inAnyCase(List.of("ms", "s", "m", "min", "h", "d")) + "|[Pp][Tt\\d].*");
      case TIME -> text("\\d{4}-\\d\\d-\\d\\d[Tt ]\\d\\d:\\d\\d.*([Zz]|[+-][\\d:]+)");
    };
  }

  /** Text of this form, or any text with a variable in it. */
  private static ObjectNode text(String form) {
    return typed("string").put("pattern", "^ *(" + form + ") *$|" + VARIABLE);
  }

  /** JSON Schema's patterns have no flags. */
  private static String inAnyCase(List<String> words) {
    return words.stream()
        .map(word -> word.chars().mapToObj(JsonSchema::inAnyCase).collect(joining()))
        .collect(joining("|", "(", ")"));
  }

  private static String inAnyCase(int character) {
    return Character.isLetterOrDigit(character)
        ? "[%c%c]".formatted(Character.toUpperCase(character), Character.toLowerCase(character))
        : "\\u%04x".formatted(character);
  }

  private static ObjectNode typed(String... types) {
    return JSON.createObjectNode()
        .set("type", JSON.valueToTree(types.length == 1 ? types[0] : types));
  }

  private static ObjectNode anyOf(ObjectNode... schemas) {
    ObjectNode any = JSON.createObjectNode();
    any.putArray("anyOf").addAll(List.of(schemas));
    return any;
  }
}
