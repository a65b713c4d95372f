package io.cdcsink.opensearch.internal;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.http.Authentication;
import io.cdcsink.search.internal.http.Transport;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;

/** Signs requests to Amazon OpenSearch Service with Signature Version 4. */
public final class AwsSigner implements Authentication {
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final String region;
  private final AwsCredentialsProvider provider;

  public AwsSigner(String region, AwsCredentialsProvider provider) {
    if (!region.matches("[a-z]+(-[a-z]+)+-\\d+")) {
      throw new IllegalArgumentException("An AWS region must look like eu-west-1");
    }
    this.region = region;
    this.provider = requireNonNull(provider);
  }

  public static Authentication withDefaultChain(String region) {
    return new AwsSigner(region, DefaultCredentialsProvider.builder().build());
  }

  @Override
  public Mono<Map<String, String>> headers(String node, Transport.Request request) {
    // A provider blocks while it renews its credentials.
    return Mono.fromSupplier(() -> sign(node, request)).subscribeOn(Schedulers.boundedElastic());
  }

  private Map<String, String> sign(String node, Transport.Request request) {
    SdkHttpRequest.Builder unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.fromValue(request.method()))
            .uri(URI.create(node))
            .encodedPath(request.path());
    request.parameters().forEach(unsigned::putRawQueryParameter);
    SignRequest.Builder<AwsCredentials> signing =
        SignRequest.builder(credentials())
            .request(unsigned.build())
            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "es")
            .putProperty(AwsV4HttpSigner.REGION_NAME, region);
    ByteBuffer body = request.body();
    if (body != null) {
      signing.payload(
          () -> new ByteArrayInputStream(body.array(), body.arrayOffset(), body.limit()));
    }
    Map<String, String> headers = new HashMap<>();
    signer
        .sign(signing.build())
        .request()
        .forEachHeader((name, values) -> headers.put(name, String.join(",", values)));
    return headers;
  }

  private AwsCredentials credentials() {
    try {
      return provider.resolveCredentials();
    } catch (SdkException e) {
      throw new UnavailableException(
          "no AWS credentials could be loaded. Give the process a role, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
          e);
    }
  }
}
