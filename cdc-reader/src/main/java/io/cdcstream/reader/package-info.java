/** The snapshot and backfill algorithm, written once for all sources: it merges splits and the log into one stream of batches. */
@NullMarked
package io.cdcstream.reader;

import org.jspecify.annotations.NullMarked;
