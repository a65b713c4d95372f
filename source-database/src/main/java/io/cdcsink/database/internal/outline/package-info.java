/** Lists a database's tables, keys and columns, for a first pipeline file. */
@NullMarked
package io.cdcsink.database.internal.outline;

import org.jspecify.annotations.NullMarked;
