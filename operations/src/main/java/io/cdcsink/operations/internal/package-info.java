/** What the tools share: a scratch database, and a pipeline's log and checkpoints. */
@NullMarked
package io.cdcsink.operations.internal;

import org.jspecify.annotations.NullMarked;
