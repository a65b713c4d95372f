/** One opening of the sink, and the threads on which it may block. */
@NullMarked
package io.cdcsink.iceberg.internal;

import org.jspecify.annotations.NullMarked;
