/** Writes the declared keys as a JSON Schema, for editors. */
@NullMarked
package io.cdcsink.pipelinefile.internal.schema;

import org.jspecify.annotations.NullMarked;
