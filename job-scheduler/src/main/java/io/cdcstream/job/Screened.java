package io.cdcstream.job;

import io.cdcstream.change.Batch;
import java.util.List;

/** A batch that may be applied, with the truncations that are to be ignored taken out. */
record Screened(Batch batch, List<String> notes, int truncations, int ignoredTruncations) {}
