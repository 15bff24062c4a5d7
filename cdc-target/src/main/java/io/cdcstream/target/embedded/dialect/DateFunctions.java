package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.data.DataType.BIGINT;
import static io.cdcstream.data.DataType.DATE;
import static io.cdcstream.data.DataType.INT;
import static io.cdcstream.data.DataType.SMALLINT;
import static io.cdcstream.data.DataType.STRING;
import static io.cdcstream.data.DataType.TINYINT;
import static io.cdcstream.target.embedded.dialect.Types.MOMENT;
import static io.cdcstream.target.embedded.dialect.Types.VARCHAR;

import io.cdcstream.data.DataType;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Functions on dates and times. */
final class DateFunctions {
    private static final String NOW_IN_MICROS = "epoch_us(now())";
    private static final int EPOCH_DIGITS = 12;
    private static final List<String> TRUNCATION_UNITS =
            List.of("year", "quarter", "month", "week", "day", "hour", "minute", "second");

    /** A unit of the functions such as {@code days_add}: so many of a {@link ChronoUnit}. */
    private record Unit(String name, int count, ChronoUnit base) {}

    private static final Unit DAYS = new Unit("days", 1, ChronoUnit.DAYS);
    private static final Unit MONTHS = new Unit("months", 1, ChronoUnit.MONTHS);
    private static final List<Unit> UNITS = List.of(
            new Unit("years", 12, ChronoUnit.MONTHS),
            new Unit("quarters", 3, ChronoUnit.MONTHS),
            MONTHS,
            new Unit("weeks", 7, ChronoUnit.DAYS),
            DAYS,
            new Unit("hours", 1, ChronoUnit.HOURS),
            new Unit("minutes", 1, ChronoUnit.MINUTES),
            new Unit("seconds", 1, ChronoUnit.SECONDS),
            new Unit("microseconds", 1, ChronoUnit.MICROS));

    private DateFunctions() {}

    static void declare(Builtins all) {
        declareClock(all);
        declareParts(all);
        for (Unit unit : UNITS) {
            all.add(unit.name() + "_add", 2, 2, call -> shift(call, unit, 1));
            all.add(unit.name() + "_sub", 2, 2, call -> shift(call, unit, -1));
            all.add(unit.name() + "_diff", BIGINT, difference(unit), MOMENT, MOMENT);
        }
        all.add("date_add adddate", 2, 2, call -> shift(call, DAYS, 1));
        all.add("date_sub subdate", 2, 2, call -> shift(call, DAYS, -1));
        all.add("add_months", 2, 2, call -> shift(call, MONTHS, 1));
        all.add("datediff", INT, "CAST($1 AS DATE) - CAST($2 AS DATE)", MOMENT, MOMENT);

        all.add("date to_date", DATE, "$1", MOMENT);
        all.add("timestamp", 1, 1, call -> dateTime(call, 0));
        all.add("last_day", DATE, "last_day($1)", MOMENT);
        all.add("date_trunc", 2, 2, DateFunctions::truncate);
        all.add("date_format", VARCHAR, Routine.DATE_FORMAT.call("$1", "$2"), MOMENT, STRING);
        all.add("str_to_date", 2, 2, DateFunctions::scan);
        all.add("unix_timestamp", 1, 1, DateFunctions::toUnixTime);
        all.add("from_unixtime", 1, 2, DateFunctions::fromUnixTime);
        all.add("from_second", 1, 1, call -> fromEpoch(call, 0));
        all.add("from_millisecond", 1, 1, call -> fromEpoch(call, 3));
        all.add("from_microsecond", 1, 1, call -> fromEpoch(call, 6));
        all.add("convert_tz", 3, 3, DateFunctions::convertZone);
    }

    private static void declareClock(Builtins all) {
        Builtin.Role clock = Builtin.Role.CLOCK;
        all.add(
                clock,
                "now current_timestamp localtime localtimestamp",
                0,
                1,
                call -> now(call, call.casts().zoneSql()));
        all.add(clock, "utc_timestamp", 0, 1, call -> now(call, "'UTC'"));
        all.add(
                clock,
                "curdate current_date",
                0,
                0,
                call -> Typed.cast(now(call, call.casts().zoneSql()).sql(), DATE)
                        .notNull());
        all.add(
                clock,
                "unix_timestamp",
                0,
                0,
                call -> Typed.cast(NOW_IN_MICROS + " // 1000000", BIGINT).notNull());
    }

    private static void declareParts(Builtins all) {
        all.add("year", SMALLINT, "year($1)", MOMENT);
        for (String part : List.of("quarter", "month", "day", "hour", "minute", "second", "dayofmonth")) {
            all.add(part, TINYINT, part + "($1)", MOMENT);
        }
        all.add("microsecond", INT, "microsecond($1) % 1000000", MOMENT);
        all.add("dayofyear", SMALLINT, "dayofyear($1)", MOMENT);
        all.add("dayofweek", TINYINT, "dayofweek($1) + 1", MOMENT);
        all.add("weekday", TINYINT, "isodow($1) - 1", MOMENT);
        all.add("dayname", VARCHAR, "dayname($1)", MOMENT);
        all.add("monthname", VARCHAR, "monthname($1)", MOMENT);
        all.add("weekofyear", TINYINT, "weekofyear($1)", MOMENT);
        all.add("week", TINYINT, Routine.WEEK.call("$1", "0"), MOMENT);
        all.add("week", TINYINT, Routine.WEEK.call("$1", "$2"), MOMENT, INT);
        all.add("yearweek", INT, Routine.YEAR_WEEK.call("$1", "0"), MOMENT);
        all.add("yearweek", INT, Routine.YEAR_WEEK.call("$1", "$2"), MOMENT, INT);
    }

    /** Read from DuckDB's transaction, so that a job's SQL gives a new time for each batch. */
    private static Typed now(Call call, String zone) {
        int scale = call.count() == 0 ? 0 : call.integerLiteral(0, 0, Types.MAX_SCALE_OF_TIME);
        long unit = DateText.microsOfLastDigit(scale);
        String micros = NOW_IN_MICROS + " // " + unit + " * " + unit;
        return Typed.of(Routine.FROM_EPOCH.call(micros, zone), DataType.datetime(scale))
                .notNull();
    }

    /** An argument as a DATE or DATETIME. A literal has the type that it is written in. */
    private static Typed temporal(Call call, int index) {
        Typed value = call.get(index);
        if (Types.isTemporal(value.type())) {
            return value;
        }
        String literal = value.textLiteral();
        DataType written = literal == null ? null : DateText.typeOf(literal);
        DataType other = Types.isInteger(value.type()) ? DataType.datetime(0) : MOMENT;
        return call.as(index, written == null ? other : written);
    }

    private static Typed dateTime(Call call, int index) {
        Typed value = temporal(call, index);
        return call.casts().convert(value, DataType.datetime(value.type().scale()));
    }

    private static Typed shift(Call call, Unit unit, int sign) {
        Typed value = temporal(call, 0);
        DataType type = unit.base() == ChronoUnit.MICROS
                ? MOMENT
                : unit.base().isDateBased()
                        ? value.type()
                        : DataType.datetime(value.type().scale());
        String amount = call.as(1, BIGINT).sql() + " * " + sign * unit.count();
        String moment = DuckSql.cast(value.sql(), MOMENT);
        return Typed.cast(
                Routine.SHIFT.call(moment, amount, DuckSql.literal(unit.base().name())), type);
    }

    private static String difference(Unit unit) {
        if (unit.base() == ChronoUnit.MONTHS) {
            return Routine.MONTHS_BETWEEN.call("$2", "$1") + " // " + unit.count();
        }
        return "(epoch_us($1) - epoch_us($2)) // " + unit.base().getDuration().toNanos() / 1000 * unit.count();
    }

    private static Typed truncate(Call call) {
        int unitAt = isTruncationUnit(call.get(0)) ? 0 : 1;
        if (!isTruncationUnit(call.get(unitAt))) {
            throw call.badArgument(1, "one of '" + String.join("', '", TRUNCATION_UNITS) + "'");
        }
        int valueAt = 1 - unitAt;
        Typed value = call.get(valueAt).type().equals(DATE) ? call.get(valueAt) : dateTime(call, valueAt);
        return Typed.cast("date_trunc(" + call.text(unitAt) + ", " + value.sql() + ")", value.type());
    }

    private static boolean isTruncationUnit(Typed argument) {
        return TRUNCATION_UNITS.stream().anyMatch(unit -> unit.equalsIgnoreCase(argument.textLiteral()));
    }

    private static Typed scan(Call call) {
        DataType type = DateScanner.typeOf(call.textLiteral(1));
        return Typed.cast(Routine.STR_TO_DATE.call(call.text(0), call.text(1)), type);
    }

    private static Typed toUnixTime(Call call) {
        Typed value = dateTime(call, 0);
        String micros = Routine.TO_EPOCH.call(value.sql(), call.casts().zoneSql());
        int scale = value.type().scale();
        return scale == 0
                ? Typed.cast(micros + " // 1000000", BIGINT)
                : Typed.cast(
                        "CAST(" + micros + " AS DECIMAL(19,0)) * 0.000001",
                        DataType.decimal(EPOCH_DIGITS + scale, scale));
    }

    private static Typed fromUnixTime(Call call) {
        DataType given = call.get(0).type();
        boolean fraction = Types.isDecimal(given);
        // Whether Doris keeps the fraction of such an argument depends on its version.
        if (Types.isFloating(given) && (call.count() == 1 || call.textLiteral(1).contains("%f"))) {
            throw Refusals.unsupported(
                    "from_unixtime() of a " + given, "Divide with DIV, or cast it to BIGINT or DECIMAL(18,6).");
        }
        Typed seconds = fraction ? call.get(0) : call.as(0, BIGINT);
        String micros = DuckSql.cast("CAST(" + seconds.sql() + " AS DECIMAL(30,6)) * 1000000", BIGINT);
        String format = call.count() == 2 ? call.text(1) : fraction ? "'%Y-%m-%d %T.%f'" : "'%Y-%m-%d %T'";
        return Typed.of(
                Routine.DATE_FORMAT.call(
                        Routine.FROM_EPOCH.call(micros, call.casts().zoneSql()), format),
                VARCHAR);
    }

    private static Typed fromEpoch(Call call, int scale) {
        String micros = call.as(0, BIGINT).sql() + " * " + DateText.microsOfLastDigit(scale);
        return Typed.of(Routine.FROM_EPOCH.call(micros, call.casts().zoneSql()), DataType.datetime(scale));
    }

    private static Typed convertZone(Call call) {
        Typed value = dateTime(call, 0);
        return Typed.of(Routine.CONVERT_ZONE.call(value.sql(), call.text(1), call.text(2)), value.type());
    }
}
