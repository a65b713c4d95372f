/**
 * Reads the source's catalog, and finds what would break the application's writes or leave a copy
 * wrong. Nothing here changes the source. Not part of the API.
 */
@NullMarked
package io.cdcsink.debezium.internal.catalog;

import org.jspecify.annotations.NullMarked;
