/**
 * The commands for whoever is on call: each reads its flags, calls the operations module, and
 * prints.
 */
@NullMarked
package io.cdcsink.cli.tools;

import org.jspecify.annotations.NullMarked;
