package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.cdcsink.change.Json;
import io.cdcsink.testkit.server.Certificate;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Answers as the API's docs say, and does on demand what the real registry will not. */
final class FakeRegistry implements AutoCloseable {
  final List<String> requests = new CopyOnWriteArrayList<>();
  volatile int failingWith;
  volatile String requiredAuthorization;

  private final Map<String, String> answers = new ConcurrentHashMap<>();
  private final HttpServer server;

  private FakeRegistry(HttpServer server) {
    this.server = server;
    server.createContext("/", this::answer);
    server.start();
  }

  static FakeRegistry plain() throws IOException {
    return new FakeRegistry(
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
  }

  static FakeRegistry tls(Certificate certificate) throws IOException, GeneralSecurityException {
    byte[] key =
        Base64.getMimeDecoder()
            .decode(Files.readString(certificate.keyPem()).replaceAll("-----.*-----", ""));
    var chain =
        CertificateFactory.getInstance("X.509")
            .generateCertPath(
                List.copyOf(
                    CertificateFactory.getInstance("X.509")
                        .generateCertificates(
                            new ByteArrayInputStream(Files.readAllBytes(certificate.pem())))));
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    char[] password = "test".toCharArray();
    store.setKeyEntry(
        "server",
        KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(key)),
        password,
        chain.getCertificates().toArray(java.security.cert.Certificate[]::new));
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    return new FakeRegistry(server);
  }

  String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  /** The schema has ' in place of ". */
  void register(int id, String schema) {
    answer("schemas/ids/" + id, Map.of("schema", schema.replace('\'', '"')));
  }

  void answer(String path, Map<String, ?> body) {
    answers.put("/" + path, Json.of(body).text());
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath();
    requests.add(path);
    if (failingWith != 0) {
      reply(exchange, failingWith, "<html>A proxy's page</html>");
    } else if (!Objects.equals(
        requiredAuthorization, exchange.getRequestHeaders().getFirst("Authorization"))) {
      reply(exchange, 401, "{\"error_code\":401,\"message\":\"Unauthorized\"}");
    } else if (answers.containsKey(path)) {
      reply(exchange, 200, answers.get(path));
    } else {
      reply(exchange, 404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
    }
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    // A kept connection would wait 40 ms for each answer's acknowledgement.
    exchange.getResponseHeaders().set("Connection", "close");
    exchange.sendResponseHeaders(status, bytes.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
