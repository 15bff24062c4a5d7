package io.cdcstream.source;

import io.cdcstream.change.TableId;
import java.util.List;

/**
 * What someone wants to read.
 *
 * @param adHoc true for a read that ends with its statement: what it needs on the source lasts until {@link
 *     Source#close}, and a user's slot is never advanced
 */
public record ReadRequest(List<TableId> tables, StartOffset offset, boolean adHoc) {}
