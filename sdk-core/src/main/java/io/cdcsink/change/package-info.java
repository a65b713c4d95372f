/** The data model: changes, their identity, their version and their rows. */
@NullMarked
package io.cdcsink.change;

import org.jspecify.annotations.NullMarked;
