/** What happens to the source: transactions, migrations, and causes for a stop. */
@NullMarked
package io.cdcsink.differential.workload;

import org.jspecify.annotations.NullMarked;
