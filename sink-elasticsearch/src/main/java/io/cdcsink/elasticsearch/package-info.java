/**
 * The Elasticsearch sink. {@code GuardedWrite} is the protocol; {@code Documents} is all that it
 * asks of the server.
 */
@NullMarked
package io.cdcsink.elasticsearch;

import org.jspecify.annotations.NullMarked;
