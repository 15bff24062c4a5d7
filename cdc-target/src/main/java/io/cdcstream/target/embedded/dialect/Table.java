package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import java.util.List;

/**
 * Something that a query can read.
 *
 * @param fromItem a DuckDB table name, function call or parenthesised query, without an alias, that has each column
 *     under its name and of its {@link DuckSql#type}
 * @param hidden columns that can be named but are not part of {@code *}
 */
public record Table(String fromItem, List<Column> columns, List<Column> hidden) {}
