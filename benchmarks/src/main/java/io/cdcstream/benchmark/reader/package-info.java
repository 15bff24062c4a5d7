/** The readers of ours that a benchmark starts in JVMs of their own: the product's alone, and bare driver loops. */
@NullMarked
package io.cdcstream.benchmark.reader;

import org.jspecify.annotations.NullMarked;
