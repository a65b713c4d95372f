package io.cdcsink.internal.shared;

import io.cdcsink.failure.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS for sinks whose client takes a context, not a file. Thread-safe. */
public final class Tls {
  private Tls() {}

  /**
   * A context that trusts only the authorities in a PEM file. Blocks.
   *
   * @throws SetupException if the file cannot be read or holds no certificate
   */
  public static SSLContext trusting(Path pem) {
    try (InputStream in = Files.newInputStream(pem)) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("authority-" + trusted.size(), certificate);
      }
      if (trusted.size() == 0) {
        throw new SetupException(pem + " holds no certificate.");
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new SetupException(
          "Cannot read a PEM certificate from %s (%s)."
              .formatted(pem, e.getClass().getSimpleName()),
          e);
    }
  }
}
