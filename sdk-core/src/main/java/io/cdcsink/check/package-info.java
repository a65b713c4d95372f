/** What a check of a pipeline's parts finds, with nothing changed. */
@NullMarked
package io.cdcsink.check;

import org.jspecify.annotations.NullMarked;
