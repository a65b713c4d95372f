/** The four kinds of failure. Each tells the engine what to do next. */
@NullMarked
package io.cdcsink.failure;

import org.jspecify.annotations.NullMarked;
