/** What a pipeline's builder decided. Immutable, and used by every other part of the engine. */
@NullMarked
package io.cdcsink.internal.engine.plan;

import org.jspecify.annotations.NullMarked;
