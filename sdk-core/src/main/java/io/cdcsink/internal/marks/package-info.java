/**
 * Notices a destination that went back. Before a checkpoint is committed, each sink stores a mark
 * of that position beside its rows. A mark that is missing or older shows where to read again from.
 */
@NullMarked
package io.cdcsink.internal.marks;

import org.jspecify.annotations.NullMarked;
