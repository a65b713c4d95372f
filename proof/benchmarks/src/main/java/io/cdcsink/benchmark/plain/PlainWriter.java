package io.cdcsink.benchmark.plain;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/** Writes one poll's changes, and returns once the destination has them. */
public interface PlainWriter extends Closeable {
  ObjectMapper JSON = new ObjectMapper();

  /** A row to put. A null node in place of the row asks for a delete. */
  record Write(String table, long id, JsonNode row) {
    byte[] json() throws IOException {
      return JSON.writeValueAsBytes(row);
    }
  }

  /** Connects a writer to a destination. */
  interface Factory {
    PlainWriter connect(URI url) throws Exception;
  }

  void write(List<Write> writes) throws Exception;

  /** If not, the changes are durable only after {@link #finish}, and offsets wait for that. */
  default boolean commitsEachWrite() {
    return true;
  }

  default void finish() throws IOException {}

  @Override
  default void close() throws IOException {}
}
