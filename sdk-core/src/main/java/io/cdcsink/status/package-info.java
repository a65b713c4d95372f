/** What a run reports about itself. */
@NullMarked
package io.cdcsink.status;

import org.jspecify.annotations.NullMarked;
