/**
 * Keeps copies of a database correct from its change stream. Start at {@link
 * io.cdcsink.CdcPipeline}.
 */
@NullMarked
package io.cdcsink;

import org.jspecify.annotations.NullMarked;
