package io.cdcsink.opensearch;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import io.cdcsink.CdcPipeline;
import io.cdcsink.internal.shared.Sha256;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.OpenSearchServer;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.exception.SdkClientException;

/** A proxy recomputes each signature from the request as it arrived, without the AWS SDK. */
class AwsSigningCheck {
  private static final OpenSearchServer server = OpenSearchServer.shared();
  // The first link of the SDK's chain, so that the chain asks no other.
  private static final Map<String, String> LOGIN =
      Map.of("aws.accessKeyId", "KEY", "aws.secretAccessKey", "secret", "aws.sessionToken", "tok");

  private final String table = "é+%" + UUID.randomUUID();

  @BeforeEach
  void logIn() {
    System.setProperty("aws.disableEc2Metadata", "true");
    LOGIN.forEach(System::setProperty);
  }

  @AfterEach
  void logOut() {
    LOGIN.keySet().forEach(System::clearProperty);
  }

  @Test
  void signsEveryRequestWithTheChainsCredentials() throws IOException {
    try (Proxy aws = checkingProxy()) {
      deliver(
          OpenSearchSink.builder(aws.url()).awsRegion("eu-west-1"),
          update(table, 1).at(1),
          TestChange.truncate(table).at(2),
          update(table, 2).at(3).with("name", "Zoë"),
          delete(table, 3).at(4));
    }

    assertThat(server.rows(encode(table))).containsOnlyKeys("2");
  }

  @Test
  void namesWrongOrMissingCredentials() throws IOException {
    try (Proxy aws = checkingProxy()) {
      var sink = OpenSearchSink.builder(aws.url());

      sink.awsRegion("eu-west-1", () -> AwsBasicCredentials.create("KEY", "wrong"));
      assertThatThrownBy(() -> deliver(sink, update(table, 1))).hasMessageContaining("403");
      sink.awsRegion(
          "eu-west-1",
          () -> {
            throw SdkClientException.create("none");
          });
      assertThatThrownBy(() -> deliver(sink, update(table, 1)))
          .hasMessageContaining("no AWS credentials");
    }
  }

  private static void deliver(OpenSearchSink.Builder sink, TestChange... changes) {
    CdcPipeline.from(MemorySource.of(changes)).to(sink.build()).run().block();
  }

  private static Proxy checkingProxy() throws IOException {
    return new Proxy(server.url(), 403, (request, body) -> isSigned(request, body) ? body : null);
  }

  private static boolean isSigned(HttpExchange request, String body) {
    var headers = request.getRequestHeaders();
    String authorization = headers.getFirst("Authorization");
    String signed = authorization.replaceAll(".*SignedHeaders=([^,]*).*", "$1");
    String time = headers.getFirst("X-Amz-Date");
    String scope = time.substring(0, 8) + "/eu-west-1/es/aws4_request";
    String canonical =
        String.join(
            "\n",
            request.getRequestMethod(),
            encode(request.getRequestURI().getRawPath()).replace("%2F", "/"),
            Stream.ofNullable(request.getRequestURI().getRawQuery())
                .flatMap(query -> Stream.of(query.split("&")))
                .map(pair -> encode(URLDecoder.decode(pair, UTF_8)).replaceFirst("%3D", "="))
                .sorted()
                .collect(joining("&")),
            Stream.of(signed.split(";"))
                .map(name -> name + ":" + headers.getFirst(name) + "\n")
                .collect(joining()),
            signed,
            sha256(body));
    byte[] key = "AWS4secret".getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = hmac(key, part);
    }
    byte[] signature =
        hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, scope, sha256(canonical)));
    return List.of(signed.split(";")).containsAll(List.of("host", "x-amz-security-token"))
        && authorization.startsWith("AWS4-HMAC-SHA256 Credential=KEY/" + scope)
        && authorization.endsWith("Signature=" + HexFormat.of().formatHex(signature));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
  }

  private static String sha256(String text) {
    return HexFormat.of().formatHex(Sha256.of(text));
  }

  private static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
