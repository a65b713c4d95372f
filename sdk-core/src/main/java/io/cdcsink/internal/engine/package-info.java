/**
 * Runs a pipeline. Not API. Start reading at {@code Run.advance}. Each package below uses only the
 * packages after it: {@code monitor}, {@code intake}, {@code delivery}, {@code progress}, {@code
 * metrics}, {@code plan}, {@code runtime}.
 */
@NullMarked
package io.cdcsink.internal.engine;

import org.jspecify.annotations.NullMarked;
