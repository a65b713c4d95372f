/** How far each partition is finished, and where that is kept. */
@NullMarked
package io.cdcsink.checkpoint;

import org.jspecify.annotations.NullMarked;
