/**
 * Short programs to copy from. Each reads the Debezium topics of the shop in
 * proof/captures/pg-shop.
 */
@NullMarked
package io.cdcsink.examples;

import org.jspecify.annotations.NullMarked;
