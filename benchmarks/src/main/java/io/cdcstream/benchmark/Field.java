package io.cdcstream.benchmark;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.function.Function;

/**
 * A column of a workload's table.
 *
 * @param mysqlValue its value in row {@code n}, as SQL
 */
record Field(String name, SqlType type, String mysqlValue, String postgresValue) {

    Field(String name, SqlType type, String value) {
        this(name, type, value, value);
    }

    /** @param parser reads a value as a Stream Load holds it */
    record SqlType(String mysql, String postgres, String doris, Function<String, Object> parser) {
        static final SqlType SMALLINT = everywhere("SMALLINT", Long::valueOf);
        static final SqlType INT = everywhere("INT", Long::valueOf);
        static final SqlType BIGINT = everywhere("BIGINT", Long::valueOf);
        static final SqlType DATE = everywhere("DATE", LocalDate::parse);
        static final SqlType DOUBLE = new SqlType("DOUBLE", "DOUBLE PRECISION", "DOUBLE", Double::valueOf);
        static final SqlType DATETIME = new SqlType(
                "DATETIME(6)", "TIMESTAMP(6)", "DATETIME(6)", text -> LocalDateTime.parse(text.replace(' ', 'T')));
        static final SqlType FLAG =
                new SqlType("TINYINT", "BOOLEAN", "TINYINT", text -> text.equals("1") || text.equals("true"));
        static final SqlType TEXT = new SqlType("TEXT", "TEXT", "STRING", text -> text);

        static SqlType decimal(int precision, int scale) {
            return everywhere("DECIMAL(%d, %d)".formatted(precision, scale), BigDecimal::new);
        }

        static SqlType varchar(int length) {
            return everywhere("VARCHAR(" + length + ")", text -> text);
        }

        private static SqlType everywhere(String name, Function<String, Object> parser) {
            return new SqlType(name, name, name, parser);
        }
    }
}
