package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.internal.shared.Cache;
import java.nio.ByteBuffer;

/** Stores each schema once, under a digest that rows refer to. Thread-safe. */
final class Schemas {
  private final Cache<RowSchema, Entry> entries = new Cache<>();
  private final Cache<Long, RowSchema> byId = new Cache<>();

  record Entry(long id, String stored) {}

  Entry entryOf(RowSchema schema) {
    return entries.get(
        schema,
        same -> {
          byte[] stored = schema.toJson();
          return new Entry(
              ByteBuffer.wrap(Keys.digest(stored).getBytes(ISO_8859_1)).getLong(),
              new String(stored, UTF_8));
        });
  }

  RowSchema read(long id, View view) {
    return byId.get(id, same -> RowSchema.fromJson(requireNonNull(view.get(Keys.schema(id)))));
  }
}
