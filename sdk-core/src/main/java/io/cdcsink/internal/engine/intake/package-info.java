/** Owns partitions, reads and decodes their pages, and decides when to read and when to send. */
@NullMarked
package io.cdcsink.internal.engine.intake;

import org.jspecify.annotations.NullMarked;
