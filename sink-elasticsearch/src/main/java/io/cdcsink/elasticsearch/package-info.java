/** The Elasticsearch sink. */
@NullMarked
package io.cdcsink.elasticsearch;

import org.jspecify.annotations.NullMarked;
