/** The health, counts and notices that a run reports. */
@NullMarked
package io.cdcsink.status;

import org.jspecify.annotations.NullMarked;
