package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The reading half of the REST API of Confluent's Schema Registry, which others offer too. */
final class Registry {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final int MAX_REFERENCES = 200;
  // The API's own codes for a missing subject, version and schema. Any other 404 is a wrong URL.
  private static final Set<Integer> NOT_REGISTERED = Set.of(40401, 40402, 40403);

  private final HttpClient http;
  private final List<URI> urls;
  private final @Nullable String authorization;
  private final AtomicInteger preferred = new AtomicInteger();

  Registry(HttpClient http, List<URI> urls, @Nullable String authorization) {
    this.http = http;
    this.urls = urls;
    this.authorization = authorization;
  }

  /** Fails with {@link BadChangeException} if the registry answers, but has no such Avro schema. */
  Mono<Schema> schema(String path) {
    return Flux.defer(() -> referencesFirst(path, new HashSet<>()))
        .collectList()
        .map(Registry::parse);
  }

  private Flux<String> referencesFirst(String path, Set<String> seen) {
    if (!seen.add(path)) {
      return Flux.empty();
    }
    if (seen.size() > MAX_REFERENCES + 1) {
      return Flux.error(
          new BadChangeException("that schema refers to more than " + MAX_REFERENCES + " others"));
    }
    return getFromAny(path, urls.size())
        .flatMapMany(
            answer ->
                Flux.fromIterable(answer.path("references"))
                    .concatMap(reference -> referencesFirst(pathOf(reference), seen))
                    .concatWithValues(avroText(answer)));
  }

  private static String pathOf(JsonNode reference) {
    String subject =
        URLEncoder.encode(reference.path("subject").asText(), UTF_8).replace("+", "%20");
    // Records outlive the soft delete of their schema.
    return "subjects/"
        + subject
        + "/versions/"
        + reference.path("version").asInt()
        + "?deleted=true";
  }

  private static String avroText(JsonNode answer) {
    String type = answer.path("schemaType").asText("AVRO");
    if (!type.equalsIgnoreCase("AVRO")) {
      throw new BadChangeException("that schema's type is " + type + ", and only AVRO is read");
    }
    return answer.path("schema").asText();
  }

  private static Schema parse(List<String> texts) {
    // The registry has accepted these, and only their layout matters here.
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      return texts.stream().map(parser::parse).toList().get(texts.size() - 1);
    } catch (RuntimeException e) {
      throw new BadChangeException("that schema is not valid Avro", e.getMessage());
    }
  }

  private Mono<JsonNode> getFromAny(String path, int triesLeft) {
    int index = preferred.get();
    return get(urls.get(index), path)
        .doOnError(
            UnavailableException.class,
            down -> preferred.compareAndSet(index, (index + 1) % urls.size()))
        .onErrorResume(
            e -> e instanceof UnavailableException && triesLeft > 1,
            down -> getFromAny(path, triesLeft - 1));
  }

  private Mono<JsonNode> get(URI url, String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.resolve(path))
            .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    return Mono.fromFuture(
            () -> http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofPublisher()))
        .flatMap(
            response ->
                JdkFlowAdapter.flowPublisherToFlux(response.body())
                    .flatMapIterable(buffers -> buffers)
                    .collect(ByteArrayOutputStream::new, Registry::append)
                    .map(body -> answer(url, response.statusCode(), body.toByteArray())))
        .timeout(TIMEOUT)
        .onErrorMap(e -> !(e instanceof CdcException), e -> unreachable(url, e));
  }

  private static void append(ByteArrayOutputStream body, ByteBuffer buffer) {
    byte[] more = new byte[buffer.remaining()];
    buffer.get(more);
    body.writeBytes(more);
    if (body.size() > MAX_ANSWER_BYTES) {
      throw new BadChangeException(
          "that schema is larger than " + (MAX_ANSWER_BYTES >> 20) + " MiB");
    }
  }

  private static JsonNode answer(URI url, int status, byte[] body) {
    JsonNode json = jsonOrMissing(body);
    String answered = "The schema registry at " + url + " answered " + status;
    if (status == 200 && json.path("schema").isTextual()) {
      return json;
    } else if (status == 404 && NOT_REGISTERED.contains(json.path("error_code").asInt())) {
      throw new BadChangeException(
          "the registry at "
              + url
              + " does not have that schema, or one that it refers to. Check that it is the producer's registry");
    } else if (status >= 500 || status == 408 || status == 429) {
      throw new UnavailableException(answered);
    } else if (status == 401 || status == 403) {
      throw new SetupException(answered + ". Give credentials or a token that may read schemas.");
    }
    throw new SetupException(
        answered
            + ", and not with a schema. Check its URL; Apicurio's ends in /apis/ccompat/v7 or v6.");
  }

  private static JsonNode jsonOrMissing(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException proxysPage) {
      return MissingNode.getInstance();
    }
  }

  private static CdcException unreachable(URI url, Throwable error) {
    boolean untrusted =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause)
            .anyMatch(CertificateException.class::isInstance);
    return untrusted
        ? new SetupException(
            "The certificate of the schema registry at "
                + url
                + " is not trusted, or is another host's. Give its authority as caCertificate.",
            error)
        : new UnavailableException(
            "Cannot reach the schema registry at %s (%s)"
                .formatted(url, error.getClass().getSimpleName()),
            error);
  }
}
