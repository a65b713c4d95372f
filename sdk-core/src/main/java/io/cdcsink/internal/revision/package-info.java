/**
 * Notices a pipeline whose settings have changed what it writes. A checkpoint keeps digests of the
 * settings that shaped each table's rows, and a later run compares them with its own.
 */
@NullMarked
package io.cdcsink.internal.revision;

import org.jspecify.annotations.NullMarked;
