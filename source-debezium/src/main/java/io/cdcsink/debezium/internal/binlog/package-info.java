/**
 * Reads the binary log of MySQL or MariaDB, after snapshots that take no lock. Not part of the API.
 */
@NullMarked
package io.cdcsink.debezium.internal.binlog;

import org.jspecify.annotations.NullMarked;
