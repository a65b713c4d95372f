/** What Debezium loads by name, and so has to be public. Not part of the API. */
@NullMarked
package io.cdcsink.debezium.internal;

import org.jspecify.annotations.NullMarked;
