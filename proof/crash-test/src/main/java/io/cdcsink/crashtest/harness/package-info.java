/** The servers, proxies and consumer processes that faults are done to. */
@NullMarked
package io.cdcsink.crashtest.harness;

import org.jspecify.annotations.NullMarked;
