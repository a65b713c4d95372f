/**
 * The guard's protocol and stored forms. {@code Documents} is all that the protocol asks of a
 * server.
 */
@NullMarked
package io.cdcsink.search.internal.guard;

import org.jspecify.annotations.NullMarked;
