/** Throwaway MySQL and PostgreSQL servers for the tests, the demo and the benchmarks. */
@NullMarked
package io.cdcstream.testing;

import org.jspecify.annotations.NullMarked;
