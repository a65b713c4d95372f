/** The crash test's command, and the order of a run. */
@NullMarked
package io.cdcsink.crashtest;

import org.jspecify.annotations.NullMarked;
