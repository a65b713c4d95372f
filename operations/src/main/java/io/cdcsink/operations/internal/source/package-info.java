/** Reads the source database beside the stream, and brings copies in line with its rows. */
@NullMarked
package io.cdcsink.operations.internal.source;

import org.jspecify.annotations.NullMarked;
