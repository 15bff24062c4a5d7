package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import java.util.List;

/**
 * A translated query.
 *
 * @param sql gives DuckDB values in columns named {@code c1}, {@code c2} and so on
 * @param textSql gives the same rows in the same order, each value as the text that Doris prints
 */
public record Query(String sql, String textSql, List<Column> columns) {}
