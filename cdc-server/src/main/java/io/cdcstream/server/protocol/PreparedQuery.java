package io.cdcstream.server.protocol;

import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Lexer;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement with placeholders, which each execution fills with literals. */
final class PreparedQuery {
    private static final int MAX_PARAMETERS = 0xFFFF;

    private final String sql;
    private final int[] placeholders;
    private final boolean readsSource;
    private final Map<Integer, ByteArrayOutputStream> longData = new HashMap<>();
    private int[] types = new int[0];
    private @Nullable SqlFailure longDataFailure;
    private @Nullable CursorSpool cursor;

    PreparedQuery(String sql) {
        this.sql = sql;
        List<Token> tokens = Lexer.tokenize(sql);
        this.readsSource = tokens.stream().anyMatch(token -> token.is("cdc_stream"));
        this.placeholders = tokens.stream()
                .filter(token -> token.is("?"))
                .mapToInt(Token::start)
                .toArray();
        if (placeholders.length > MAX_PARAMETERS) {
            throw new SqlFailure(
                    SqlError.WRONG_ARGUMENTS,
                    "The statement has more than %d placeholders. Split it.".formatted(MAX_PARAMETERS));
        }
    }

    int parameterCount() {
        return placeholders.length;
    }

    long byteSize() {
        return sql.length()
                + longData.values().stream()
                        .mapToLong(ByteArrayOutputStream::size)
                        .sum();
    }

    /** A statement with the same columns. There is none if it might log in to a source with NULL as the password. */
    Optional<String> withNulls() {
        return readsSource && placeholders.length > 0
                ? Optional.empty()
                : Optional.of(fill(Collections.nCopies(placeholders.length, "NULL")));
    }

    void appendLongData(int parameter, byte[] chunk) {
        longData.computeIfAbsent(parameter, unused -> new ByteArrayOutputStream())
                .writeBytes(chunk);
    }

    /** Long data gets no reply, so its failure waits for the execution. */
    void failLongData(SqlFailure failure) {
        longData.clear();
        longDataFailure = failure;
    }

    void keep(CursorSpool rows) {
        cursor = rows;
    }

    CursorSpool cursor() {
        if (cursor == null) {
            throw new SqlFailure(SqlError.NO_CURSOR, "The statement has no open cursor. Execute it first.");
        }
        return cursor;
    }

    /** Drops what belongs to one execution. */
    void reset() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
        longData.clear();
        longDataFailure = null;
    }

    /** The statement with the parameters of one execution. */
    String bind(PayloadReader in, Function<byte[], String> decode) {
        try {
            if (longDataFailure != null) {
                throw longDataFailure;
            }
            return placeholders.length == 0 ? sql : fill(literals(in, decode));
        } finally {
            reset();
        }
    }

    private List<String> literals(PayloadReader in, Function<byte[], String> decode) {
        BitSet nulls = BitSet.valueOf(in.bytes((placeholders.length + 7) / 8));
        if (in.int1() != 0) {
            types = IntStream.generate(in::int2).limit(placeholders.length).toArray();
        } else if (types.length == 0) {
            throw new SqlFailure(SqlError.WRONG_ARGUMENTS, "The first execution must give the parameters' types.");
        }
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < placeholders.length; i++) {
            ByteArrayOutputStream sent = longData.get(i);
            if (sent != null) {
                literals.add(Quoting.string(decode.apply(sent.toByteArray())));
            } else {
                literals.add(nulls.get(i) ? "NULL" : ParameterLiterals.literal(types[i], in, decode));
            }
        }
        return literals;
    }

    private String fill(List<String> literals) {
        StringBuilder filled = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < placeholders.length; i++) {
            // The blanks keep a literal apart from its neighbours: 1-? must not become the comment 1--5.
            filled.append(sql, copied, placeholders[i])
                    .append(' ')
                    .append(literals.get(i))
                    .append(' ');
            copied = placeholders[i] + 1;
        }
        return filled.append(sql, copied, sql.length()).toString();
    }
}
