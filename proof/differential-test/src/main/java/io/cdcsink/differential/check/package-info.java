/** Compares each copy with the source. Nothing here uses the code that is being tested. */
@NullMarked
package io.cdcsink.differential.check;

import org.jspecify.annotations.NullMarked;
