package io.cdcsink.config.internal;

import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The keys that say how to reach a server, the same for sinks, sources and checkpoint stores. */
public final class ConnectionKeys {
  public static final List<ConfigKey> ALL =
      List.of(
          new ConfigKey("url", TEXT, "The server's URL."),
          new ConfigKey("username", TEXT, "The user, in place of the URL's."),
          new ConfigKey("password", TEXT, "The password, in place of the URL's."),
          new ConfigKey("caCertificate", PATH, "A PEM file with the authority to trust for TLS."));

  /** A builder's method that takes a user and a password. */
  public interface Login<T> {
    T apply(T builder, String user, String password);
  }

  private ConnectionKeys() {}

  /** Makes a builder from the URL, and passes it the other keys that are given. */
  public static <T> T read(
      Section section,
      Function<String, T> fromUrl,
      Login<T> login,
      BiFunction<T, String, T> passwordAlone,
      BiFunction<T, Path, T> trust) {
    T reached = section.required("url").as(fromUrl);
    Optional<Setting> user = section.optional("username");
    T loggedIn =
        user.isPresent()
            ? section.required("password").as(text -> login.apply(reached, user.get().text(), text))
            : section
                .optional("password")
                .map(password -> password.as(text -> passwordAlone.apply(reached, text)))
                .orElse(reached);
    return section
        .optional("caCertificate")
        .map(pem -> pem.check(() -> trust.apply(loggedIn, pem.existingFile())))
        .orElse(loggedIn);
  }
}
