/** Doris for tests: a strict stand-in that can fail on demand, and the way to a real cluster. */
@NullMarked
package io.cdcstream.testing.doris;

import org.jspecify.annotations.NullMarked;
