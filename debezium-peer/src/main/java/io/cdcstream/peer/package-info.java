/** Debezium as an independent reader, for tests and benchmarks. It is no part of the product. */
@NullMarked
package io.cdcstream.peer;

import org.jspecify.annotations.NullMarked;
