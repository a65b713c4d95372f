/**
 * Tools for whoever is on call. Their methods block, and fail with a CdcException. Each opens what
 * it needs of a pipeline and closes it again, so give them a pipeline object that is not running in
 * this process.
 */
@NullMarked
package io.cdcsink.operations;

import org.jspecify.annotations.NullMarked;
