/** Delivers jobs' batches into a Doris cluster exactly once, through Stream Load and its SQL port. */
@NullMarked
package io.cdcstream.target.doris;

import org.jspecify.annotations.NullMarked;
