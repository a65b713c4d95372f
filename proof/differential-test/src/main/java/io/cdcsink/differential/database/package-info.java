/** The source databases, behind one interface. */
@NullMarked
package io.cdcsink.differential.database;

import org.jspecify.annotations.NullMarked;
