/** The sink's own tables in schema cdcsink: guards, targets and marks, with their migrations. */
@NullMarked
package io.cdcsink.postgres.internal.state;

import org.jspecify.annotations.NullMarked;
