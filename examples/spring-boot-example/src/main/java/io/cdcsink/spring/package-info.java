/** A pipeline inside a Spring Boot application. */
@NullMarked
package io.cdcsink.spring;

import org.jspecify.annotations.NullMarked;
