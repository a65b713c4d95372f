/** The command that reports a pipeline's problems. */
@NullMarked
package io.cdcsink.cli.internal.check;

import org.jspecify.annotations.NullMarked;
