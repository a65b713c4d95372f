/** The command that runs a pipeline. */
@NullMarked
package io.cdcsink.cli.internal.run;

import org.jspecify.annotations.NullMarked;
