/**
 * What a module adds to a pipeline after its first stage, without the core depending on that
 * module.
 */
@NullMarked
package io.cdcsink.stage;

import org.jspecify.annotations.NullMarked;
