/**
 * The settings that a pipeline's builder collected. Immutable, and used by every other part of the
 * engine.
 */
@NullMarked
package io.cdcsink.internal.engine.plan;

import org.jspecify.annotations.NullMarked;
