package io.cdcstream.regression.doris;

import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.TestDatabase;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A job and its target table, which share the name. */
record Lane(String name, Route route, boolean keyed) {
    enum Route {
        DIRECT,
        COLUMNS,
        STAGED
    }

    /** Each route into a keyed and into an appending target. */
    static List<Lane> all() {
        return Stream.of(Route.values())
                .flatMap(route -> pair(route.name().toLowerCase(Locale.ROOT), route).stream())
                .toList();
    }

    static List<Lane> pair(String prefix, Route route) {
        return List.of(new Lane(prefix + "_keyed", route, true), new Lane(prefix + "_appending", route, false));
    }

    String table() {
        return Rig.DATABASE + "." + name;
    }

    String createTable() {
        return "CREATE TABLE %s (id INT NOT NULL, v VARCHAR(400)) %s KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1"
                .formatted(table(), keyed ? "UNIQUE" : "DUPLICATE");
    }

    /** The three SELECTs give the same rows. */
    String createJob(TestDatabase source) {
        String call = SourceParameters.call(
                source, "table", "t", "offset", "initial", "include_delete_sign", "" + keyed, "on_truncate", "apply");
        return "CREATE JOB %1$s ON STREAMING DO INSERT INTO %1$s (id, v%2$s) SELECT id, %3$s%2$s FROM %4$s%5$s"
                .formatted(
                        name,
                        keyed ? ", __DORIS_DELETE_SIGN__" : "",
                        route == Route.COLUMNS ? "lower(v)" : "v",
                        call,
                        route == Route.STAGED ? " WHERE id > 0" : "");
    }

    @Override
    public String toString() {
        return name;
    }
}
