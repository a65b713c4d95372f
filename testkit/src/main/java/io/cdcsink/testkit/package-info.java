/** For testing pipelines and sinks: change builders, and an in-memory source and sink. */
@NullMarked
package io.cdcsink.testkit;

import org.jspecify.annotations.NullMarked;
