/** JMH benchmarks, with no server. */
@NullMarked
package io.cdcsink.benchmark.micro;

import org.jspecify.annotations.NullMarked;
