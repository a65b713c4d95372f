/** Describes the target tables: their columns, keys and parents. */
@NullMarked
package io.cdcsink.postgres.internal.catalog;

import org.jspecify.annotations.NullMarked;
