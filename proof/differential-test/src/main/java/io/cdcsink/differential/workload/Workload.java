package io.cdcsink.differential.workload;

import io.cdcsink.differential.database.SourceDatabase;
import io.cdcsink.differential.schema.RandomTables;
import io.cdcsink.differential.stream.Feed;
import io.cdcsink.differential.stream.StreamKind;

/** What a seed's migrations and hazards work with. */
public record Workload(
    SourceDatabase source,
    RandomTables random,
    Transactions transactions,
    Operator operator,
    StreamKind stream,
    Feed feed,
    Causes causes) {}
