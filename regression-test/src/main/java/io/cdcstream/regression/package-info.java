/** Drives the real server as a separate process, for the suites, the demo and the benchmarks. */
@NullMarked
package io.cdcstream.regression;

import org.jspecify.annotations.NullMarked;
