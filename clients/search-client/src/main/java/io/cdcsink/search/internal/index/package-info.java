/** Creates indices, keeps their mappings up to date, and notices when an index is replaced. */
@NullMarked
package io.cdcsink.search.internal.index;

import org.jspecify.annotations.NullMarked;
