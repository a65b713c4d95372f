/** The state that makes a handler's effects happen once: processed ids and marks. */
@NullMarked
package io.cdcsink.postgres.internal.handler;

import org.jspecify.annotations.NullMarked;
