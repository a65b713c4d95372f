/** What runs inside a side's JVM. */
@NullMarked
package io.cdcsink.benchmark.worker;

import org.jspecify.annotations.NullMarked;
