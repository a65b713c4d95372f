/** The benchmark command: its options, its cases and their tables. */
@NullMarked
package io.cdcsink.benchmark;

import org.jspecify.annotations.NullMarked;
