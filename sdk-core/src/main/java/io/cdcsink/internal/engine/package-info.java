/**
 * Runs a pipeline. Not API. Every decision is made on one thread, the {@code Loop}; a record goes
 * from {@code Intake} through {@code Decoding} to each {@code SinkBuffer}, a {@code Lane} and its
 * {@code LaneWriter}, and then frees its {@code Ledger} for {@code Checkpoints}.
 */
@NullMarked
package io.cdcsink.internal.engine;

import org.jspecify.annotations.NullMarked;
