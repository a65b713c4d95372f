/** The commands that help to write a pipeline file: a first file, and the schema for editors. */
@NullMarked
package io.cdcsink.cli.internal.init;

import org.jspecify.annotations.NullMarked;
