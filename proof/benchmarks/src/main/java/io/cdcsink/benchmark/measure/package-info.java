/** Reads the CPU and memory that processes use, and summarises runs. */
@NullMarked
package io.cdcsink.benchmark.measure;

import org.jspecify.annotations.NullMarked;
