/** Reads a pipeline's source database in the form that its stream has. Not part of the API. */
@NullMarked
package io.cdcsink.internal.database;

import org.jspecify.annotations.NullMarked;
