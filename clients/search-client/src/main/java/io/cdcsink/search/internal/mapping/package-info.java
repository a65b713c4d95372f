/** Works out an index's mapping from its rows' types and values. No I/O. */
@NullMarked
package io.cdcsink.search.internal.mapping;

import org.jspecify.annotations.NullMarked;
