/** CEL as a user of SQL expects it to work: decimals are exact, and a null operand gives null. */
@NullMarked
package io.cdcsink.pipelinefile.internal.cel;

import org.jspecify.annotations.NullMarked;
