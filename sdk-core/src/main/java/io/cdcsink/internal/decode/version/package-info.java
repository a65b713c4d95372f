/** Orders the changes that a producer's log position does not, and keeps their ids. Not API. */
@NullMarked
package io.cdcsink.internal.decode.version;

import org.jspecify.annotations.NullMarked;
