/** A run's HTTP endpoints: metrics, health and the status page. */
@NullMarked
package io.cdcsink.cli.internal.status;

import org.jspecify.annotations.NullMarked;
