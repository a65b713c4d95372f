/** Keys of the pipeline file that several of our own factories declare. */
@NullMarked
package io.cdcsink.config.internal;

import org.jspecify.annotations.NullMarked;
