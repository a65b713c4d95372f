/** Runs seeds: random tables and work in a real database, whose copies must end equal to it. */
@NullMarked
package io.cdcsink.differential;

import org.jspecify.annotations.NullMarked;
