/** Turns a change's values into the text that PostgreSQL reads, and refuses a lossy conversion. */
@NullMarked
package io.cdcsink.postgres.internal.value;

import org.jspecify.annotations.NullMarked;
