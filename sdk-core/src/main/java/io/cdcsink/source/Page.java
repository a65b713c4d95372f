package io.cdcsink.source;

import io.cdcsink.checkpoint.Position;
import java.util.List;

/**
 * Consecutive records of one partition. Checkpoints fall between pages.
 *
 * @param records may be empty, to move the checkpoint alone
 * @param next where reading goes on after them
 */
public record Page(String partition, List<SourceRecord> records, Position next) {}
