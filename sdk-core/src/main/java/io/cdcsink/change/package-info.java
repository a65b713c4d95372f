/** What flows through a pipeline: changes, their identity, their version and their rows. */
@NullMarked
package io.cdcsink.change;

import org.jspecify.annotations.NullMarked;
