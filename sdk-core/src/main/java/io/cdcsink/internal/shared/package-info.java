/** The only internal package of the core that the other cdcsink modules may use. Not API. */
@NullMarked
package io.cdcsink.internal.shared;

import org.jspecify.annotations.NullMarked;
