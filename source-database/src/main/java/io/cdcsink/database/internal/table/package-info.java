/** Reads a table in pages, and gives its rows the stream's form. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal.table;

import org.jspecify.annotations.NullMarked;
