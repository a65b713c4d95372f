package io.cdcsink.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.json.IsoTimes;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row's values into the user's types. It refuses to round a number or to guess a time's
 * unit.
 */
final class TypedAccess {
  private static final int MAX_EXPONENT = 1000;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .addModule(new JavaTimeModule())
          .addModule(strictReaders())
          .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private static final ClassValue<List<String>> PROPERTIES =
      new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          return MAPPER
              .getDeserializationConfig()
              .introspect(MAPPER.constructType(type))
              .findProperties()
              .stream()
              .map(BeanPropertyDefinition::getName)
              .toList();
        }
      };

  private TypedAccess() {}

  static <T> @Nullable T value(String column, Object value, Class<T> type) {
    return type == String.class
        ? type.cast(Values.text(value))
        : convert(value, type, e -> "column " + column);
  }

  static <T> T object(Map<String, @Nullable Object> row, Class<T> type) {
    Map<String, String> columnsByFoldedName = new HashMap<>();
    row.keySet().forEach(column -> columnsByFoldedName.putIfAbsent(folded(column), column));
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row);
    for (String property : PROPERTIES.get(type)) {
      String column = columnsByFoldedName.get(folded(property));
      if (column != null && !row.containsKey(property)) {
        values.put(property, row.get(column));
      }
    }
    return requireNonNull(convert(values, type, TypedAccess::failedColumn));
  }

  private static String folded(String name) {
    return name.replace("_", "").replace(" ", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  private static String failedColumn(IOException error) {
    return error instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()
        ? "the row, at " + mapping.getPath().get(0).getFieldName() + ","
        : "the row";
  }

  private static <T> @Nullable T convert(
      Object value, Class<T> type, Function<IOException, String> what) {
    try {
      return MAPPER.readValue(Values.json(value), type);
    } catch (InvalidDefinitionException e) {
      throw new SetupException(
          "Cannot make a %s from a row. Use records, or classes with a constructor that takes no arguments."
              .formatted(e.getType() == null ? type.getName() : e.getType().toCanonical()));
    } catch (IOException e) {
      throw new BadChangeException(
          "%s cannot be read as %s. If the stream has no schemas, declare the column's type"
              .formatted(what.apply(e), type.getSimpleName()),
          e.getMessage());
    }
  }

  private static SimpleModule strictReaders() {
    var module = new SimpleModule("strict");
    time(module, Instant.class, OffsetDateTime::toInstant);
    time(module, OffsetDateTime.class, time -> time);
    time(module, ZonedDateTime.class, OffsetDateTime::toZonedDateTime);
    time(
        module,
        LocalDateTime.class,
        time -> time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
    time(module, LocalDate.class, OffsetDateTime::toLocalDate);
    text(module, LocalTime.class, IsoTimes::time);
    text(module, Duration.class, Duration::parse);
    text(module, Bits.class, Bits::ofDigits);
    whole(module, List.of(Long.class, long.class), BigDecimal::longValueExact);
    whole(module, List.of(Integer.class, int.class), BigDecimal::intValueExact);
    whole(module, List.of(Short.class, short.class), BigDecimal::shortValueExact);
    whole(module, List.of(BigInteger.class), BigDecimal::toBigIntegerExact);
    return module.addDeserializer(
        Json.class, new Reader<>(Json.class, in -> Json.of(in.readValueAs(Object.class))));
  }

  private static <T> void time(
      SimpleModule module, Class<T> type, Function<OffsetDateTime, T> view) {
    text(module, type, text -> Optional.ofNullable(IsoTimes.dateTime(text)).map(view).orElse(null));
  }

  private static <T> void text(
      SimpleModule module, Class<T> type, Function<String, @Nullable T> parse) {
    module.addDeserializer(
        type,
        new Reader<>(
            type, in -> in.hasToken(JsonToken.VALUE_STRING) ? parse.apply(in.getText()) : null));
  }

  private static <T> void whole(
      SimpleModule module, List<Class<T>> types, Function<BigDecimal, T> exact) {
    Parse<T> parse =
        in -> {
          BigDecimal number =
              in.getTextLength() > MAX_EXPONENT ? null : new BigDecimal(in.getText());
          return number == null || Math.abs((long) number.scale()) > MAX_EXPONENT
              ? null
              : exact.apply(number);
        };
    types.forEach(type -> module.addDeserializer(type, new Reader<>(type, parse)));
  }

  private interface Parse<T> {
    /** Null if the value is not one. */
    @Nullable T from(JsonParser in) throws IOException;
  }

  private static final class Reader<T> extends JsonDeserializer<T> {
    private final Class<T> type;
    private final Parse<T> parse;

    Reader(Class<T> type, Parse<T> parse) {
      this.type = type;
      this.parse = parse;
    }

    @Override
    public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
      try {
        T value = parse.from(in);
        return value != null
            ? value
            : context.reportInputMismatch(type, "not a %s", type.getSimpleName());
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        return context.reportInputMismatch(type, "%s", e.getMessage());
      }
    }

    @Override
    public @Nullable T getNullValue(DeserializationContext context) throws JsonMappingException {
      return type.isPrimitive()
          ? context.reportInputMismatch(type, "null or absent, which a %s cannot be", type)
          : null;
    }
  }
}
