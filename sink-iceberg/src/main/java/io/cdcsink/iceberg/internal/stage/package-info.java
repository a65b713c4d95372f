/** Changes that wait in a temporary file for their commit. */
@NullMarked
package io.cdcsink.iceberg.internal.stage;

import org.jspecify.annotations.NullMarked;
