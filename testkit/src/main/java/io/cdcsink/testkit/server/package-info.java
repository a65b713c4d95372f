/**
 * Real servers on loopback, from Maven artifacts. A shared one starts once per Maven build, or else
 * once per JVM, and none outlives that. With {@code -Dservers=docker} the shared ones are
 * containers.
 */
@NullMarked
package io.cdcsink.testkit.server;

import org.jspecify.annotations.NullMarked;
