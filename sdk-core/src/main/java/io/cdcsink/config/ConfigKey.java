package io.cdcsink.config;

/**
 * A key of the pipeline file. A key that is not declared is refused, with the nearest that is.
 *
 * @param description one line, for people who write the file
 */
public record ConfigKey(String name, ConfigType type, String description) {}
