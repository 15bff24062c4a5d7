package io.cdcstream.target.doris;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.job.target.Sink;
import io.cdcstream.source.Secret;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Frontend;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.net.URI;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;

/** A job from the source table of {@link Changes} into the table {@link #name} of a database of its own. */
@ExtendWith(DorisTestBase.Shared.class)
abstract class DorisTestBase {
    static final long JOB = 7;
    static final String COLUMNS = "id BIGINT NOT NULL, grp INT, name VARCHAR(30)";
    static final String KEYED = "UNIQUE KEY(id)";
    static final String APPENDING = "DUPLICATE KEY(id)";

    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static DorisStandIn shared;

    @TempDir
    Path folder;

    DorisStandIn doris = shared;
    DorisTarget target;
    String database;
    String name = "t";
    InsertPlan plan;
    TableSchema source = Changes.SCHEMA;

    /** A SELECT that copies the three columns by one of the routes. */
    enum Way {
        DIRECT("id, grp, name", ""),
        COLUMNS("id, grp + 0, concat(name, '')", ""),
        STAGED("id, grp, name", "WHERE id > 0");

        final String list;
        final String tail;

        Way(String list, String tail) {
            this.list = list;
            this.tail = tail;
        }
    }

    static final class Shared implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) {
            shared = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(DorisStandIn.class, unused -> DorisStandIn.start(), DorisStandIn.class);
        }
    }

    @BeforeEach
    void connect() {
        database = "db" + DATABASES.incrementAndGet();
        doris.execute("CREATE DATABASE " + database);
        target = new DorisTarget(config(1, List.of(), ""), folder);
    }

    @AfterEach
    void disconnect() {
        target.close();
        List<String> unmet = doris.pendingFaults();
        doris.heal();
        if (doris != shared) {
            doris.close();
        }
        assertThat(unmet).isEmpty();
    }

    /** Moves the test to a cluster of its own. */
    void use(ClusterOptions options) {
        doris = DorisStandIn.start(options);
        doris.execute("CREATE DATABASE " + database);
        reconnect(config(options.frontends(), List.of(), ""));
    }

    void reconnect(DorisConfig config) {
        target.close();
        target = new DorisTarget(config, folder);
    }

    DorisConfig config(int frontends, List<URI> backends, String roots) {
        List<Frontend> all =
                IntStream.range(0, frontends).mapToObj(doris::frontend).toList();
        return new DorisConfig(
                all.stream()
                        .map(one -> URI.create("mysql://" + doris.host() + ":" + one.queryPort()))
                        .toList(),
                all.stream().map(one -> URI.create(one.httpUrl())).toList(),
                backends,
                doris.user(),
                new Secret(doris.password()),
                roots,
                false);
    }

    String table() {
        return database + "." + name;
    }

    void create(String columns, String key, String... properties) {
        doris.execute("CREATE TABLE %s (%s) %s DISTRIBUTED BY HASH(id) BUCKETS 1 PROPERTIES (%s)"
                .formatted(
                        table(),
                        columns,
                        key,
                        Stream.concat(Stream.of("replication_num=1"), Stream.of(properties))
                                .map(property -> '"' + property.replace("=", "\" = \"") + '"')
                                .collect(joining(", "))));
    }

    void job(Way way) {
        job("id, grp, name", way.list, way.tail);
        assertThat(route()).isEqualTo(way.name().toLowerCase(Locale.ROOT));
    }

    /** Applies deletes if the target can. The source has the alias {@code s}. */
    void job(String written, String selected, String tail) {
        TargetTable table = target.describe(new TableName(database, name));
        boolean deletes = table.model() == TargetTable.Model.MERGE_ON_WRITE;
        String sign = deletes ? ", " + ResultSchema.DELETE_SIGN : "";
        InsertStatement insert = InsertStatement.parse(
                        TokenCursor.of("""
                INSERT INTO %s (%s) SELECT %s FROM cdc_stream("type" = "mysql", "jdbc_url" = "jdbc:mysql://source",
                  "driver_url" = "d.jar", "driver_class" = "com.mysql.cj.jdbc.Driver", "user" = "u", "password" = "p",
                  "database" = "src", "table" = "s", "offset" = "initial", "include_delete_sign" = "%s") s %s
                """.formatted(name, written + sign, selected + sign, deletes, tail)))
                .inDatabase(database);
        Arguments arguments = Arguments.parse(insert.arguments(), Arguments.Use.JOB, new Report());
        plan = BoundInsert.bind(insert, arguments, ZoneOffset.UTC, source, table, null, new Report())
                .plan();
        target.check(plan);
    }

    String route() {
        return target.check(plan).get(0).replaceAll("route: (\\w+).*", "$1");
    }

    void apply(Changes changes) {
        apply(changes, "state");
    }

    /** As a run of the job would, from the start. */
    void apply(Changes changes, String state) {
        target.settle(JOB);
        try (Sink sink = target.open(JOB, List.of(plan))) {
            sink.apply(changes.batch(), state);
        }
    }

    String settled() {
        target.settle(JOB);
        return target.recover(JOB).orElse("none");
    }

    void assertPauses(Changes changes, String... phrases) {
        assertThatThrownBy(() -> apply(changes))
                .isInstanceOfSatisfying(
                        CdcException.class,
                        e -> assertThat(e.code().isTransient())
                                .as(e.getMessage())
                                .isFalse())
                .hasMessageContainingAll(phrases);
    }

    void assertRetries(Runnable work, String... phrases) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        CdcException.class,
                        e -> assertThat(e.code().isTransient())
                                .as(e.getMessage())
                                .isTrue())
                .hasMessageContainingAll(phrases);
    }

    List<String> rows() {
        return doris.query("SELECT * FROM " + table() + " ORDER BY 1, 2").stream()
                .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
                .toList();
    }

    List<String> tables() {
        return doris.query("SHOW TABLES FROM " + database).stream()
                .map(row -> row.get(0))
                .toList();
    }
}
