package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.data.DataType.BOOLEAN;
import static io.cdcstream.data.DataType.INT;
import static io.cdcstream.data.DataType.STRING;
import static io.cdcstream.target.embedded.dialect.Types.VARCHAR;

import io.cdcstream.data.DataType;
import java.util.List;
import java.util.stream.IntStream;

/** Functions on text. */
final class StringFunctions {
    private static final int MOST_GROUPS = 9;

    private StringFunctions() {}

    static void declare(Builtins all) {
        all.add("length octet_length", INT, "strlen($1)", STRING);
        all.add("char_length character_length", INT, "length($1)", STRING);
        all.add("bit_length", INT, "strlen($1) * 8", STRING);
        all.add("ascii", INT, "('0x0' || left(hex(left($1, 1)), 2))", STRING);
        all.add("lower lcase", VARCHAR, unlessAscii("lower", Routine.LOWER), STRING);
        all.add("upper ucase", VARCHAR, unlessAscii("upper", Routine.UPPER), STRING);
        all.add("concat", 1, Builtin.MANY, call -> Typed.cast(concatenation(texts(call)), call.textType()));
        all.add("concat_ws", 2, Builtin.MANY, StringFunctions::withSeparator);

        all.add("substring substr mid", VARCHAR, Routine.SUBSTRING.call("$1", "$2", "2147483647"), STRING, INT);
        all.add("substring substr mid", VARCHAR, Routine.SUBSTRING.call("$1", "$2", "$3"), STRING, INT, INT);
        all.add("left strleft", VARCHAR, Routine.SUBSTRING.call("$1", "1", "$2"), STRING, INT);
        all.add("right strright", VARCHAR, Routine.RIGHT.call("$1", "$2"), STRING, INT);
        all.add("substring_index", VARCHAR, Routine.SUBSTRING_INDEX.call("$1", "$2", "$3"), STRING, STRING, INT);
        all.add("split_part", VARCHAR, Routine.SPLIT_PART.call("$1", "$2", "$3"), STRING, STRING, INT);

        all.add("trim", VARCHAR, "trim($1, ' ')", STRING);
        all.add("ltrim", VARCHAR, "ltrim($1, ' ')", STRING);
        all.add("rtrim", VARCHAR, "rtrim($1, ' ')", STRING);
        all.add("trim", VARCHAR, Routine.TRIM.call("$1", "$2"), STRING, STRING);
        all.add("ltrim", VARCHAR, Routine.LTRIM.call("$1", "$2"), STRING, STRING);
        all.add("rtrim", VARCHAR, Routine.RTRIM.call("$1", "$2"), STRING, STRING);
        all.add("lpad", VARCHAR, Routine.LPAD.call("$1", "$2", "$3"), STRING, INT, STRING);
        all.add("rpad", VARCHAR, Routine.RPAD.call("$1", "$2", "$3"), STRING, INT, STRING);
        all.add("repeat", VARCHAR, Routine.REPEAT.call("$1", "$2"), STRING, INT);
        all.add("space", VARCHAR, Routine.REPEAT.call("' '", "$1"), INT);
        all.add("replace", VARCHAR, "replace($1, $2, $3)", STRING, STRING, STRING);
        all.add("reverse", 1, 1, StringFunctions::reverse);

        all.add("instr", INT, "strpos($1, $2)", STRING, STRING);
        all.add("locate", INT, "strpos($2, $1)", STRING, STRING);
        all.add("locate", INT, Routine.LOCATE.call("$1", "$2", "$3"), STRING, STRING, INT);
        all.add("starts_with", BOOLEAN, "starts_with($1, $2)", STRING, STRING);
        all.add("ends_with", BOOLEAN, "ends_with($1, $2)", STRING, STRING);
        all.add("strcmp", DataType.TINYINT, "CAST($1 > $2 AS INTEGER) - CAST($1 < $2 AS INTEGER)", STRING, STRING);
        all.add(
                "find_in_set",
                INT,
                "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL"
                        + " THEN coalesce(list_position(string_split($2, ','), $1), 0) END",
                STRING,
                STRING);
        all.add("null_or_empty", BOOLEAN, "coalesce($1 = '', TRUE)", STRING);
        all.add("not_null_or_empty", BOOLEAN, "coalesce($1 <> '', FALSE)", STRING);

        all.add("regexp_extract", 3, 3, StringFunctions::regexpExtract);
        all.add("regexp_replace", VARCHAR, "regexp_replace($1, $2, $3, 'gs')", STRING, STRING, STRING);
        all.add("regexp_replace_one", VARCHAR, "regexp_replace($1, $2, $3, 's')", STRING, STRING, STRING);

        all.add("md5", VARCHAR, "md5($1)", STRING);
        all.add("sha1 sha", VARCHAR, "sha1($1)", STRING);
        all.add("sha2", 2, 2, StringFunctions::sha2);
        all.add("hex", 1, 1, StringFunctions::hex);
        all.add("to_base64", STRING, "to_base64(encode($1))", STRING);
        all.add("from_base64", STRING, Routine.FROM_BASE64.call("$1"), STRING);
    }

    /** Beyond ASCII one letter may become two, which DuckDB's function does not do. */
    private static String unlessAscii(String function, Routine routine) {
        return "CASE WHEN strlen($1) = length($1) THEN " + function + "($1) ELSE " + routine.call("$1") + " END";
    }

    private static List<String> texts(Call call) {
        return IntStream.range(0, call.count()).mapToObj(call::text).toList();
    }

    /** NULL if any part is. Halving keeps the tree shallow however many parts there are. */
    private static String concatenation(List<String> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0)
                : "(" + concatenation(parts.subList(0, half)) + " || "
                        + concatenation(parts.subList(half, parts.size())) + ")";
    }

    private static Typed withSeparator(Call call) {
        if (call.arguments().stream().anyMatch(argument -> Types.isArray(argument.type()))) {
            throw Refusals.unsupported("concat_ws() of an array", "Use array_join().");
        }
        return Typed.cast("concat_ws(" + String.join(", ", texts(call)) + ")", call.textType());
    }

    private static Typed reverse(Call call) {
        Typed value = call.get(0);
        return Types.isArray(value.type())
                ? Typed.cast("list_reverse(" + value.sql() + ")", value.type())
                : Typed.of(Routine.REVERSE.call(call.text(0)), call.textType());
    }

    private static Typed regexpExtract(Call call) {
        int group = call.integerLiteral(2, 0, MOST_GROUPS);
        return Typed.cast(
                "regexp_extract(%s, %s, %d, 's')".formatted(call.text(0), call.text(1), group), call.textType());
    }

    private static Typed sha2(Call call) {
        if (!"256".equals(call.get(1).literal())) {
            throw call.badArgument(1, "256");
        }
        return Typed.cast("sha256(" + call.text(0) + ")", VARCHAR);
    }

    private static Typed hex(Call call) {
        DataType type = call.get(0).type();
        if (Types.isInteger(type) && !type.equals(DataType.LARGEINT)) {
            return Typed.cast("hex(" + call.as(0, DataType.BIGINT).sql() + ")", VARCHAR);
        }
        if (!Types.isText(type) && !Types.isNull(type)) {
            throw call.badArgument(0, "text or an integer up to BIGINT");
        }
        return Typed.cast("hex(" + call.text(0) + ")", call.textType());
    }
}
