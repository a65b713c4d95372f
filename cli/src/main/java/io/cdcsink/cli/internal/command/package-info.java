/** What every command shares: the pipeline file, printing and exit statuses. */
@NullMarked
package io.cdcsink.cli.internal.command;

import org.jspecify.annotations.NullMarked;
