/**
 * The {@code cdcsink} command, a thin layer over the public API. Its flags and exit statuses are
 * API; its classes are not.
 */
@NullMarked
package io.cdcsink.cli;

import org.jspecify.annotations.NullMarked;
