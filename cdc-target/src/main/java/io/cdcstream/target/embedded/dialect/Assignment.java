package io.cdcstream.target.embedded.dialect;

import org.jspecify.annotations.Nullable;

/**
 * A value on its way into a column. Both expressions repeat the value's SQL.
 *
 * @param sql the converted value; meaningless, but no error, where it does not fit
 * @param misfit a condition, never NULL, that holds where the value does not fit; null if all values do
 * @param rule what the column takes, as a phrase for a message
 */
public record Assignment(String sql, @Nullable String misfit, String rule) {}
