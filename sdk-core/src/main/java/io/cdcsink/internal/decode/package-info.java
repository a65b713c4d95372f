/** What every JSON envelope is read with: keys, schemas, lazy rows and a topic's state. Not API. */
@NullMarked
package io.cdcsink.internal.decode;

import org.jspecify.annotations.NullMarked;
