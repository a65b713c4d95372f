/** The case of joined documents: a first load beside a flat copy, and a rename that fans out. */
@NullMarked
package io.cdcsink.benchmark.documents;

import org.jspecify.annotations.NullMarked;
