package io.cdcsink.differential.stream;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.cdcsink.avro.AvroFormat;
import io.cdcsink.format.Format;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;

/** Avro as Apicurio's converter writes it, with as much of a schema registry as a reader needs. */
final class AvroEncoding implements Encoding {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String BY_ID = "/schemas/ids/";

  private final AvroData avro = new AvroData(100);
  private final CopyOnWriteArrayList<String> schemas = new CopyOnWriteArrayList<>();
  private final HttpServer registry;
  private final Format format;

  AvroEncoding() {
    try {
      registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    registry.createContext(BY_ID, this::answer);
    registry.start();
    format = AvroFormat.builder("http://127.0.0.1:" + registry.getAddress().getPort()).build();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      int id = Integer.parseInt(exchange.getRequestURI().getPath().substring(BY_ID.length()));
      byte[] body = JSON.writeValueAsBytes(Map.of("schema", schemas.get(id - 1)));
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public byte[] bytes(
      String topic, org.apache.kafka.connect.data.Schema connectSchema, Object value) {
    Schema schema = avro.fromConnectSchema(connectSchema);
    String text = schema.toString();
    schemas.addIfAbsent(text);
    var out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).put((byte) 0).putInt(schemas.indexOf(text) + 1).array());
    try {
      new GenericDatumWriter<>(schema)
          .write(
              avro.fromConnectData(connectSchema, value),
              EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  @Override
  public Format format() {
    return format;
  }

  @Override
  public void close() {
    registry.stop(0);
  }
}
