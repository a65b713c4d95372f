package io.cdcsink.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.internal.shared.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys and values that are Avro in Confluent's wire format, each by the schema that it was
 * written with. A key or value that is JSON, or a key that is text, is read as it is. Immutable and
 * safe to share between pipelines.
 *
 * <p>While the registry is down the pipeline waits. Refused credentials stop it, and a record whose
 * schema the registry does not have is a dead letter.
 */
public final class AvroFormat implements Format {
  private static final int CACHED_SCHEMAS = 1000;

  private final WriterSchemas schemas;
  private final Format envelope;

  private AvroFormat(WriterSchemas schemas, Format envelope) {
    this.schemas = schemas;
    this.envelope = envelope;
  }

  /**
   * Starts a format that asks this registry for schemas.
   *
   * @param registryUrl such as "https://registry:8081"; several of one cluster go between commas
   */
  public static Builder builder(String registryUrl) {
    return new Builder(registryUrl);
  }

  @Override
  public Decoder decoder(String topic, @Nullable String state) {
    return new AvroDecoder(schemas, envelope.decoder(topic, state));
  }

  @Override
  public Format versionFrom(VersionSource source) {
    return new AvroFormat(schemas, envelope.versionFrom(source));
  }

  /** Builds the format, and connects to nothing. Not thread-safe. */
  public static final class Builder {
    private final List<URI> urls = new ArrayList<>();
    private Format envelope = Formats.auto();
    private @Nullable String authorization;
    private @Nullable Path caCertificate;

    private Builder(String registryUrl) {
      for (String text : registryUrl.split(",", -1)) {
        URI url = parse(text.strip().replaceFirst("/*$", "/"));
        if (url.getUserInfo() != null) {
          basic(url.getUserInfo());
        }
        urls.add(URI.create(url.toString().replaceFirst("//[^/]*@", "//")));
      }
    }

    private static URI parse(String text) {
      // The text is never quoted, since it can hold a password.
      String problem = "A registry's URL looks like https://host:8081, with no query";
      try {
        var url = new URI(text);
        if (!text.matches("(?i)https?://[^?#]*") || url.getHost() == null) {
          throw new IllegalArgumentException(problem);
        }
        return url;
      } catch (URISyntaxException e) {
        throw new IllegalArgumentException(problem);
      }
    }

    /**
     * The envelope that the Avro records hold. It is given each key and value as Kafka Connect's
     * JSON with a schema. Default: {@link Formats#auto()}.
     */
    public Builder envelope(Format envelope) {
      this.envelope = envelope;
      return this;
    }

    /** HTTP basic authentication, which also takes Confluent Cloud's API key and secret. */
    public Builder credentials(String username, String password) {
      return basic(username + ":" + password);
    }

    private Builder basic(String userAndPassword) {
      authorization =
          "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
      return this;
    }

    /** A bearer token, in place of credentials. */
    public Builder token(String token) {
      if (!token.strip().matches("\\p{Graph}+")) {
        throw new IllegalArgumentException("A token is one word of ASCII");
      }
      authorization = "Bearer " + token.strip();
      return this;
    }

    /** Trusts only the authorities in this PEM file. Default: those that the JVM trusts. */
    public Builder caCertificate(Path pem) {
      caCertificate = pem;
      return this;
    }

    /** Makes the format. Its only I/O is to read the {@link #caCertificate}. */
    public AvroFormat build() {
      HttpClient.Builder http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
      if (caCertificate != null) {
        http.sslContext(Tls.trusting(caCertificate));
      }
      var registry = new Registry(http.build(), List.copyOf(urls), authorization);
      return new AvroFormat(new WriterSchemas(registry, CACHED_SCHEMAS), envelope);
    }
  }
}
