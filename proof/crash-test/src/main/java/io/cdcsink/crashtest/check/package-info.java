/** What the copies must hold, and the independent reading of what they do hold. */
@NullMarked
package io.cdcsink.crashtest.check;

import org.jspecify.annotations.NullMarked;
