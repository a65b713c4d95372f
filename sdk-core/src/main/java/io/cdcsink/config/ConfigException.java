package io.cdcsink.config;

/** A mistake in a pipeline file, or in the jars that it needs. The message holds no secret. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** For a mistake with no line. {@link Setting#error} makes one with its line. */
  public ConfigException(String message) {
    super(message);
  }
}
