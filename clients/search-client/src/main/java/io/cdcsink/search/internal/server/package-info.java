/** Which product a server is, and how to look into its JSON answers. */
@NullMarked
package io.cdcsink.search.internal.server;

import org.jspecify.annotations.NullMarked;
