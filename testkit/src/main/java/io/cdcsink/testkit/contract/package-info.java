/** JUnit tests that every sink and every checkpoint store must pass. Extend them for your own. */
@NullMarked
package io.cdcsink.testkit.contract;

import org.jspecify.annotations.NullMarked;
