/** The commands that check and mend a pipeline's copies, dead letters, checkpoints and guards. */
@NullMarked
package io.cdcsink.cli.internal.maintenance;

import org.jspecify.annotations.NullMarked;
