/** Column types, their values, and random tables of them. */
@NullMarked
package io.cdcsink.differential.schema;

import org.jspecify.annotations.NullMarked;
