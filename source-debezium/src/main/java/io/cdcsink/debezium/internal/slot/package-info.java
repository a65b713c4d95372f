/**
 * The replication slot, its owner and its checkpoint in the source database. Not part of the API.
 */
@NullMarked
package io.cdcsink.debezium.internal.slot;

import org.jspecify.annotations.NullMarked;
