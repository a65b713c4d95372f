package io.cdcsink.config;

/**
 * A key that a jar adds to the pipeline file. Implement one of the interfaces that extend this one,
 * in a public class with a public constructor that takes no arguments. Name the class in the jar's
 * file {@code META-INF/services/INTERFACE}, such as {@code io.cdcsink.config.SinkFactory}.
 *
 * <p>A factory is constructed even for files that do not use it, so keep drivers out of its fields.
 * A factory connects to nothing. Its IllegalArgumentException is reported at the key's line.
 */
public interface ConfigFactory {

  /** The key that selects this factory, with the keys that go under it. */
  ConfigKey key();
}
