/** PostgreSQL's log as a source, through Debezium's embedded engine and with no Kafka. */
@NullMarked
package io.cdcsink.debezium;

import org.jspecify.annotations.NullMarked;
