/** What bin/demo runs: real servers, a real stream delivered badly, and the copies compared. */
@NullMarked
package io.cdcsink.demo;

import org.jspecify.annotations.NullMarked;
