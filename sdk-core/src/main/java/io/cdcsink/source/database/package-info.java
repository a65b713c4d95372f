/** The database that a stream comes from, read beside the stream. */
@NullMarked
package io.cdcsink.source.database;

import org.jspecify.annotations.NullMarked;
