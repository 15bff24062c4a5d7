package io.cdcstream.job;

import io.cdcstream.change.Batch;
import java.util.List;

/**
 * A batch that may be applied, with the truncations that are to be ignored taken out.
 *
 * @param truncations counts those too
 */
record Screened(Batch batch, List<String> notes, List<Warning> warnings, int truncations) {}
