package io.cdcstream.tvf;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Valid calls of {@code cdc_stream}, changed by {@code key=value} or, to leave a key out, by a bare key. */
public final class Calls {
    private Calls() {}

    static KeyValues mysql(String... changes) {
        return call("type=mysql jdbc_url=jdbc:mysql://127.0.0.1:3306 database=shop", changes);
    }

    static KeyValues postgres(String... changes) {
        return call("type=postgres jdbc_url=jdbc:postgresql://127.0.0.1/shop schema=public", changes);
    }

    /** The same keys in the database form, into {@code db}. */
    public static FromTo fromMysql(String... changes) {
        KeyValues keys = mysql(
                Stream.concat(Stream.of("type", "table"), Stream.of(changes)).toArray(String[]::new));
        return new FromTo(SourceType.MYSQL, keys, new FromTo.ToDatabase("db", KeyValues.NONE));
    }

    static Arguments forJob(KeyValues call) {
        return Arguments.parse(call, Arguments.Use.JOB, new Report());
    }

    private static KeyValues call(String source, String... changes) {
        String common = " driver_url=d.jar driver_class=D user=u password=hunter2 table=t offset=initial";
        Map<String, String> values = new LinkedHashMap<>();
        Stream.concat(Stream.of((source + common).split(" ")), Stream.of(changes))
                .map(change -> change.split("=", 2))
                .forEach(change -> values.compute(change[0], (key, old) -> change.length == 1 ? null : change[1]));
        return new KeyValues(List.copyOf(values.entrySet()));
    }
}
