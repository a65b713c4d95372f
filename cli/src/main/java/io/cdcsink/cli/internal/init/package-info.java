/** The command that writes a first pipeline file from a database's catalog. */
@NullMarked
package io.cdcsink.cli.internal.init;

import org.jspecify.annotations.NullMarked;
