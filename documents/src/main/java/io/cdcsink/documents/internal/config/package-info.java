/** The keys {@code documents} and {@code documentState} of the pipeline file. */
@NullMarked
package io.cdcsink.documents.internal.config;

import org.jspecify.annotations.NullMarked;
