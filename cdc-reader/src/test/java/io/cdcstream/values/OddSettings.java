package io.cdcstream.values;

import io.cdcstream.testing.Feature;
import java.util.List;
import java.util.TimeZone;

/** Gives the JVM, and new sessions of the server, defaults that would change how values are printed or read. */
final class OddSettings implements AutoCloseable {
    private static final List<String> POSTGRES = List.of(
            "DateStyle = 'SQL, DMY'",
            "IntervalStyle = sql_standard",
            "bytea_output = escape",
            "extra_float_digits = -10",
            "TimeZone = 'Pacific/Kiritimati'",
            "standard_conforming_strings = off",
            "array_nulls = off",
            "quote_all_identifiers = on",
            "xmloption = document",
            "client_encoding = LATIN1",
            "search_path = information_schema, public");
    private static final String MYSQL_MODE = "ANSI,PAD_CHAR_TO_FULL_LENGTH,NO_BACKSLASH_ESCAPES,TRADITIONAL";

    private final TimeZone jvmZone = TimeZone.getDefault();
    private final Workload workload;

    OddSettings(Workload workload, String newJvmZone) {
        this.workload = workload;
        if (workload.mysql) {
            String mode =
                    MYSQL_MODE + (workload.database.server().supports(Feature.MARIADB) ? ",EMPTY_STRING_IS_NULL" : "");
            workload.execute("SET @mode = @@GLOBAL.sql_mode, @zone = @@GLOBAL.time_zone");
            workload.execute(
                    "SET GLOBAL sql_mode = '" + mode + "', GLOBAL time_zone = '-09:30', GLOBAL max_sort_length = 64");
        } else {
            POSTGRES.forEach(
                    setting -> workload.execute("ALTER DATABASE " + workload.database.name() + " SET " + setting));
        }
        TimeZone.setDefault(TimeZone.getTimeZone(newJvmZone));
    }

    @Override
    public void close() {
        TimeZone.setDefault(jvmZone);
        if (workload.mysql) {
            workload.execute("SET GLOBAL sql_mode = @mode, GLOBAL time_zone = @zone, GLOBAL max_sort_length = DEFAULT");
        }
    }
}
