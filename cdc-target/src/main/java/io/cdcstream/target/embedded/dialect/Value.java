package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;

/** A DuckDB expression and the Doris type that it stands for. */
public record Value(String sql, DataType type, boolean nullable) {}
