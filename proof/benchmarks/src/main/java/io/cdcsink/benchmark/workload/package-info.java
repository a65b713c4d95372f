/** The change streams that are measured, and the rows that each must leave. */
@NullMarked
package io.cdcsink.benchmark.workload;

import org.jspecify.annotations.NullMarked;
