/** The Apache Iceberg sink, which keeps each table's history. */
@NullMarked
package io.cdcsink.iceberg;

import org.jspecify.annotations.NullMarked;
