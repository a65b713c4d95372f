/** The engine's thread and clock, and how the engine makes, retries and judges I/O calls. */
@NullMarked
package io.cdcsink.internal.engine.runtime;

import org.jspecify.annotations.NullMarked;
