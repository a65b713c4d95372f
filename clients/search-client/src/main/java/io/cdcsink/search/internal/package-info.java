/**
 * The sink that Elasticsearch and OpenSearch share. A {@code Session} names each document, gets its
 * {@code index} ready, and hands the changes to the {@code guard}.
 */
@NullMarked
package io.cdcsink.search.internal;

import org.jspecify.annotations.NullMarked;
