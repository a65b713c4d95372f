/** Notices the migrations that change a table's old rows with no record in the log. */
@NullMarked
package io.cdcsink.internal.migration;

import org.jspecify.annotations.NullMarked;
