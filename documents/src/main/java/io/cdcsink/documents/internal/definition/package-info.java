/**
 * What the user has defined: the documents' trees of joined tables, and the check of their names.
 */
@NullMarked
package io.cdcsink.documents.internal.definition;

import org.jspecify.annotations.NullMarked;
