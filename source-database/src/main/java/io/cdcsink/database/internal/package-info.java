/** Tells the kinds of database apart. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal;

import org.jspecify.annotations.NullMarked;
