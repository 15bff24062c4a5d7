package io.cdcstream.benchmark;

import io.cdcstream.benchmark.Field.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A table to copy and a backlog of changes to follow. */
enum Workload {
    /** 12 columns and about 200 bytes a row. */
    ORDERS(1, true),
    /** The same, keyed by text of 18 characters. */
    TEXT_KEY(2, true),
    /** 60 columns, one of them with 4 kB of text. */
    WIDE(20, true),
    /** Each change is a transaction of its own. */
    SINGLE_ROW(10, false),
    /** For each transaction on the table there are 19 on another. */
    OTHER_TABLES(20, false);

    private static final int WIDE_COLUMNS = 60;

    /** Keeps the workloads to about the same time. */
    final int rowsDivisor;
    /** False if only its log differs from that of {@link #ORDERS}. */
    final boolean copied;

    Workload(int rowsDivisor, boolean copied) {
        this.rowsDivisor = rowsDivisor;
        this.copied = copied;
    }

    /** The key of the row with this number, as SQL. Keys sort as their numbers do. */
    String key(String number) {
        return this == TEXT_KEY ? "concat('order-', lpad(concat(%s), 12, '0'))".formatted(number) : number;
    }

    /** A little more than a row takes in a Stream Load. */
    int jsonBytes() {
        return this == WIDE ? 6500 : 400;
    }

    List<Field> fields() {
        List<Field> fields = new ArrayList<>(List.of(
                new Field("id", this == TEXT_KEY ? SqlType.varchar(18) : SqlType.BIGINT, key("n")),
                new Field("customer_id", SqlType.INT, "mod(n * 7919, 1000000)"),
                new Field("qty", SqlType.SMALLINT, "mod(n, 100)"),
                new Field("price", SqlType.decimal(12, 2), "mod(n * 31, 1000000) / 100.0"),
                new Field("total", SqlType.decimal(18, 4), "mod(n * 104729, 1000000000) / 10000.0"),
                new Field("weight", SqlType.DOUBLE, "mod(n, 100000) / 7e0", "mod(n, 100000)::float8 / 7"),
                new Field("code", SqlType.varchar(16), "left(%s, 10)".formatted(digits(0))),
                new Field("name", SqlType.varchar(40), "left(%s, 30)".formatted(digits(1))),
                new Field(
                        "note",
                        SqlType.varchar(120),
                        "concat_ws(' ', %s, %s, left(%s, 14))".formatted(digits(2), digits(3), digits(0))),
                new Field(
                        "order_date",
                        SqlType.DATE,
                        "adddate('2020-01-01', mod(n, 2000))",
                        "'2020-01-01'::date + mod(n, 2000)::int"),
                new Field(
                        "created_at",
                        SqlType.DATETIME,
                        "timestampadd(MICROSECOND, n * 1234567, '2024-01-01')",
                        "'2024-01-01'::timestamp + n * interval '1.234567 seconds'"),
                new Field("paid", SqlType.FLAG, "mod(n, 2) = 1")));
        if (this == WIDE) {
            fields.add(new Field("body", SqlType.TEXT, "repeat(%s, 128)".formatted(digits(4))));
            for (int i = fields.size(); i < WIDE_COLUMNS; i++) {
                fields.add(
                        i % 2 == 0
                                ? new Field("c" + i, SqlType.BIGINT, "n * " + i)
                                : new Field("c" + i, SqlType.varchar(32), digits(i)));
            }
        }
        return fields;
    }

    private static String digits(int salt) {
        return "md5(concat(n + %d))".formatted(salt);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
