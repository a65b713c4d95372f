/** The folder and REST catalogs, and the Parquet files of their tables. */
@NullMarked
package io.cdcsink.iceberg.internal.catalog;

import org.jspecify.annotations.NullMarked;
