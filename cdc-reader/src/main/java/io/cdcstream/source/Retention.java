package io.cdcstream.source;

import java.util.OptionalLong;

/**
 * The log that a source keeps for one reader's sake.
 *
 * @param holder what keeps it, such as "slot doris_cdc_1"
 * @param roomBytes how much more may be written before the source gives the reader up; empty if nothing limits it
 */
public record Retention(String holder, long heldBytes, OptionalLong roomBytes) {}
