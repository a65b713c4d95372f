package io.cdcsink.debezium.internal.catalog;

import java.util.List;

/**
 * A publication's own row in the catalog.
 *
 * @param writtenBy the transaction that last wrote the row, which adding a table does not
 * @param storedColumns whether it sends stored generated columns
 * @param omitted the operations that it does not send
 */
public record PublicationOptions(
    long writtenBy, long owner, boolean viaRoot, boolean storedColumns, List<String> omitted) {

  /** Whether it may have sent less for a while: it was altered, and nothing else explains why. */
  boolean wasAlteredSince(PublicationOptions earlier) {
    return !omitted.equals(earlier.omitted)
        || (writtenBy != earlier.writtenBy
            && owner == earlier.owner
            && viaRoot == earlier.viaRoot
            && storedColumns == earlier.storedColumns);
  }
}
