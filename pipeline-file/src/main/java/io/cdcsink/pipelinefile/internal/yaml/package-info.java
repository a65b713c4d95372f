/** Reads YAML into settings that know their line and their declared type. */
@NullMarked
package io.cdcsink.pipelinefile.internal.yaml;

import org.jspecify.annotations.NullMarked;
