package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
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
        return input == null
                ? constant() != null
                : !column.isSketch() && (column.isForeign() || Fit.judges(input.type(), column.type()));
    }

    /** The text that a key column always gets, such as a shard's name, if it fits. */
    @Nullable
    String constant() {
        if (input != null || !column.key() || column.isForeign() || !Fit.isText(column.type())) {
            return null;
        }
        List<Token> tokens = TokenCursor.of(expression).tokens();
        return tokens.size() == 1 && tokens.get(0).kind() == Token.Kind.STRING
                ? Fit.convert(tokens.get(0).value(), DataType.STRING, column.type())
                : null;
    }
}
