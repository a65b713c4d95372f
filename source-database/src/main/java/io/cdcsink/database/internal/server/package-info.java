/** What differs between kinds of database, and between connectors. Not part of the API. */
@NullMarked
package io.cdcsink.database.internal.server;

import org.jspecify.annotations.NullMarked;
