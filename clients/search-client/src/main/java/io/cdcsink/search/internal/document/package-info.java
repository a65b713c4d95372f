/** Names, reads, writes and scans documents on a real server. */
@NullMarked
package io.cdcsink.search.internal.document;

import org.jspecify.annotations.NullMarked;
