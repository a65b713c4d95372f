/** What this project's own tests and demo share. Not API. */
@NullMarked
package io.cdcsink.testkit.internal;

import org.jspecify.annotations.NullMarked;
