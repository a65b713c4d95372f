package io.cdcsink.status;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A time in which a run could not use one of its components. Its constructor is not API, since a
 * later release can add components.
 *
 * @param component such as "sink cache" or "the source"
 * @param reason the latest failure, with no secret and no row contents
 * @param since when the first call failed
 * @param until when the component answered again; null while the outage lasts
 */
public record Outage(String component, String reason, Instant since, @Nullable Instant until) {}
