package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import org.jspecify.annotations.Nullable;

/**
 * A target column and where its value comes from.
 *
 * @param input the input column, if the expression is nothing else
 * @param exact false if the expression gives floating-point numbers or text, which compare with numbers as DOUBLEs
 */
record Output(
        DorisColumn column, String expression, @Nullable Column input, boolean exact) {
    /** Whether the value can be judged here and loaded as it is. */
    boolean isDirect() {
        return input != null && !column.isSketch() && (column.isForeign() || Fit.judges(input.type(), column.type()));
    }
}
