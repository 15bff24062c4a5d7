/** Flink CDC as a peer in the benchmark. */
@NullMarked
package io.cdcstream.flink;

import org.jspecify.annotations.NullMarked;
