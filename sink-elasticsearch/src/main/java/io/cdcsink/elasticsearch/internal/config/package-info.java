/** Registers the Elasticsearch sink with the pipeline file. */
@NullMarked
package io.cdcsink.elasticsearch.internal.config;

import org.jspecify.annotations.NullMarked;
