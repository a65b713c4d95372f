package io.cdcsink.database.internal.postgres;

import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The authorities that the JVM trusts, for a driver that reads them only from a file. */
final class JvmAuthorities {
  private static @Nullable Path file;

  private JvmAuthorities() {}

  /** One file serves the JVM's life. It is written each time, since old ones get cleaned away. */
  static synchronized Path pemFile() {
    try {
      Path fresh = Files.writeString(Files.createTempFile("cdcsink-authorities", ".pem"), pem());
      if (file != null && Files.exists(file) && Files.mismatch(file, fresh) < 0) {
        Files.delete(fresh);
      } else {
        fresh.toFile().deleteOnExit();
        file = fresh;
      }
      return file;
    } catch (IOException | GeneralSecurityException e) {
      throw new SetupException(
          "Cannot write the JVM's authorities to a temporary file. Name a PEM file in caCertificate.",
          e);
    }
  }

  private static String pem() throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init((KeyStore) null);
    var pem = new StringBuilder();
    for (TrustManager manager : factory.getTrustManagers()) {
      if (manager instanceof X509TrustManager trust) {
        for (X509Certificate authority : trust.getAcceptedIssuers()) {
          pem.append("-----BEGIN CERTIFICATE-----\n")
              .append(Base64.getMimeEncoder().encodeToString(authority.getEncoded()))
              .append("\n-----END CERTIFICATE-----\n");
        }
      }
    }
    return pem.toString();
  }
}
