/** Appending a table's staged changes, each once, in one snapshot. */
@NullMarked
package io.cdcsink.iceberg.internal.commit;

import org.jspecify.annotations.NullMarked;
