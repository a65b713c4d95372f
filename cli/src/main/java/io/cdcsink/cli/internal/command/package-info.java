/** The parts that every command uses: the pipeline file, printing and exit statuses. */
@NullMarked
package io.cdcsink.cli.internal.command;

import org.jspecify.annotations.NullMarked;
