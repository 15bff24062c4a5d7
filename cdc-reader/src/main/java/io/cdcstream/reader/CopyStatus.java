package io.cdcstream.reader;

import io.cdcstream.change.TableId;

/**
 * The snapshot of one table, for display.
 *
 * @param planner names what cuts the table into splits; empty until that is known
 * @param splits delivered since the reader was opened
 */
public record CopyStatus(TableId table, String planner, long estimatedRows, long splits) {}
