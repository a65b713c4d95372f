/**
 * How a sink, a source, a format, a checkpoint store or a top-level section joins the pipeline
 * file. Implement a {@link io.cdcsink.config.ConfigFactory}, and name the class in your jar's
 * {@code META-INF/services}. This package needs no YAML library.
 */
@NullMarked
package io.cdcsink.config;

import org.jspecify.annotations.NullMarked;
