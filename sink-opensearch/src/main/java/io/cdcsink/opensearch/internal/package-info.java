/** Signs requests for AWS, and reads the sink from a pipeline file. */
@NullMarked
package io.cdcsink.opensearch.internal;

import org.jspecify.annotations.NullMarked;
