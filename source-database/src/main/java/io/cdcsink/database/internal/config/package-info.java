/** The pipeline file's key for a source database. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal.config;

import org.jspecify.annotations.NullMarked;
