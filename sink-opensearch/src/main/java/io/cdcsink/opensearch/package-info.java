/** The OpenSearch sink. */
@NullMarked
package io.cdcsink.opensearch;

import org.jspecify.annotations.NullMarked;
