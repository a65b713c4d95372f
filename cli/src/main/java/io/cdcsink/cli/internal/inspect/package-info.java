/** The command that reports on a stream, as text, JSON or HTML. */
@NullMarked
package io.cdcsink.cli.internal.inspect;

import org.jspecify.annotations.NullMarked;
