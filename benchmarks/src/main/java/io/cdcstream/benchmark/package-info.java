/** Measures the real server on real sources. */
@NullMarked
package io.cdcstream.benchmark;

import org.jspecify.annotations.NullMarked;
