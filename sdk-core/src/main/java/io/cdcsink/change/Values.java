package io.cdcsink.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a row's values are written: exact decimals, ISO-8601 times, base64 bytes, nested JSON. */
final class Values {
  // Past this, 1E+999999999 written out in full would fill the heap.
  private static final int MAX_PLAIN_SCALE = 1000;

  private static final JsonFactory FACTORY = new JsonFactory();

  private Values() {}

  /** Data binding takes a long time to start, so it is loaded only for a value that needs it. */
  private static final class Binding {
    static final ObjectMapper MAPPER =
        JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .addModule(
                new SimpleModule()
                    .addSerializer(BigDecimal.class, new Nested())
                    .addSerializer(Json.class, new Nested()))
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .build();

    /** Writes a value inside a user's object as it is written in a row. */
    private static final class Nested extends JsonSerializer<Object> {
      @Override
      public void serialize(Object value, JsonGenerator out, SerializerProvider unused)
          throws IOException {
        write(value, out);
      }
    }
  }

  static byte[] json(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return number(decimal).getBytes(UTF_8);
    }
    var bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      write(value, out);
    } catch (IOException e) {
      throw new BadChangeException(
          "a value cannot be written as JSON",
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage());
    }
    return bytes.toByteArray();
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value == null
        || value instanceof String
        || value instanceof Long
        || value instanceof Integer
        || value instanceof Boolean
        || value instanceof byte[]) {
      out.writeObject(value); // needs no data binding for these
    } else if (value instanceof BigDecimal decimal) {
      out.writeNumber(number(decimal));
    } else if (value instanceof Instant) {
      out.writeString(value.toString());
    } else if (value instanceof LocalDateTime time) {
      out.writeString(withSeconds(time));
    } else if (value instanceof Json json) {
      write(json.value(), out); // not the raw text, which can hold line breaks and repeated names
    } else if (value instanceof Collection<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(item, out);
      }
      out.writeEndArray();
    } else if (value instanceof Map<?, ?> map && hasTextKeys(map)) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        out.writeFieldName((String) member.getKey());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else {
      out.setCodec(Binding.MAPPER).writeObject(value);
    }
  }

  private static boolean hasTextKeys(Map<?, ?> map) {
    for (Object key : map.keySet()) {
      if (!(key instanceof String)) {
        return false;
      }
    }
    return true;
  }

  /** A negative scale is a float such as 3.4E+38, which in full would read as an integer. */
  private static String number(BigDecimal value) {
    return value.scale() < 0 ? value.toString() : text(value);
  }

  /**
   * The time as Jackson writes it: always with seconds, and with no zeros at the end of their
   * fraction.
   */
  private static String withSeconds(LocalDateTime time) {
    var text = new StringBuilder(time.toString());
    if (time.toLocalTime().toNanoOfDay() % TimeUnit.MINUTES.toNanos(1) == 0) {
      text.append(":00");
    }
    while (time.get(ChronoField.NANO_OF_SECOND) > 0 && text.charAt(text.length() - 1) == '0') {
      text.setLength(text.length() - 1);
    }
    return text.toString();
  }

  /** A value's JSON form, without the quotes if that is a string. */
  static String text(Object value) {
    if (value instanceof String || value instanceof Long || value instanceof Boolean) {
      return value.toString();
    }
    if (value instanceof BigDecimal decimal) {
      return Math.abs((long) decimal.scale()) <= MAX_PLAIN_SCALE
          ? decimal.toPlainString()
          : decimal.toString();
    }
    return value instanceof Json json ? json.text() : JsonSlice.parse(json(value)).text();
  }
}
