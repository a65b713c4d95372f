package io.cdcsink.database.internal.server;

import io.cdcsink.change.Version;
import java.time.Instant;

/**
 * A place in a database's log.
 *
 * @param version that of a snapshot's row there
 * @param source the members of Debezium's source block that give this version, as JSON
 */
public record Stamp(Version version, Instant time, String source) {}
