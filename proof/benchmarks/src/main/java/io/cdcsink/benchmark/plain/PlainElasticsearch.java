package io.cdcsink.benchmark.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/** One bulk request for each poll. */
public final class PlainElasticsearch implements PlainWriter {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI bulk;

  public PlainElasticsearch(URI url) {
    bulk = url.resolve("/_bulk?filter_path=errors");
  }

  @Override
  public void write(List<Write> writes) throws IOException, InterruptedException {
    var body = new ByteArrayOutputStream();
    for (Write write : writes) {
      String action = write.row().isNull() ? "{\"delete\"" : "{\"index\"";
      body.write(
          (action + ":{\"_index\":\"" + write.table() + "\",\"_id\":\"" + write.id() + "\"}}\n")
              .getBytes(UTF_8));
      if (!write.row().isNull()) {
        body.write(write.json());
        body.write('\n');
      }
    }
    HttpRequest request =
        HttpRequest.newBuilder(bulk)
            .header("Content-Type", "application/x-ndjson")
            .POST(HttpRequest.BodyPublishers.ofByteArray(body.toByteArray()))
            .build();
    String answer = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
    if (!answer.equals("{\"errors\":false}")) {
      throw new IOException("The bulk request failed: " + answer);
    }
  }
}
