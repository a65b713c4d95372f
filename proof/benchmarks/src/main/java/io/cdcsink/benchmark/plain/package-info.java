/** The plain loop's writers: each destination's usual client, with no guard. */
@NullMarked
package io.cdcsink.benchmark.plain;

import org.jspecify.annotations.NullMarked;
