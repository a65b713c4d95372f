/** Ready-made filters and mappings. */
@NullMarked
package io.cdcsink.shape;

import org.jspecify.annotations.NullMarked;
