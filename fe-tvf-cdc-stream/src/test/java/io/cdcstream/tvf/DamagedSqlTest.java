package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.database.TableDesign;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.Sources;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Secret;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Script;
import io.cdcstream.sql.TableFunctionCalls;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.testing.Vandal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Damaged text gets one of our own errors, in bounded memory. Nothing here makes a connection. */
class DamagedSqlTest {
    private static final String CALL = """
            cdc_stream("type" = "mysql", "jdbc_url" = "jdbc:mysql://127.0.0.1:3306/shop?socketTimeout=9000",
            "driver_url" = "d.jar", "driver_class" = "D", "user" = "u", "password" = 'it''s', "database" = "shop",
            "table" = "t", "offset" = "initial", "include_delete_sign" = "true")""";
    private static final List<String> STATEMENTS = List.of(
            "PAUSE JOB WHERE jobname = 'j'; /* and */ DROP JOB IF EXISTS `j`; -- done",
            "RESUME JOB j PROPERTIES ('on_truncate' = 'apply'); WAIT JOB j TIMEOUT 60; SHOW CREATE JOB j",
            "ALTER JOB j PROPERTIES ('max_interval' = '5') COMMENT 'x'",
            "VERIFY JOB j REPAIR; RESYNC JOB j WHERE id >= 1 AND id < '9'",
            "CREATE FILE 'ca.pem' IN db PROPERTIES ('url' = '/ca.pem', 'catalog' = 'streaming_job'); SHOW FILE FROM db",
            "DESC FUNCTION " + CALL,
            "EXPLAIN CREATE JOB j PROPERTIES ('max_interval' = '3') ON STREAMING COMMENT 'c' DO INSERT INTO u SELECT * FROM "
                    + CALL);
    private static final List<String> SELECTS = List.of(
            "db.u (id, name, __DORIS_DELETE_SIGN__) SELECT s.id, concat(upper(`name`), \"!\") n, __DORIS_DELETE_SIGN__ FROM $ s",
            "u SELECT * EXCEPT (age) FROM $ WHERE age BETWEEN -1 AND 1e3 AND name NOT IN ('a', 'b') OR id IS NULL",
            "u (id, age) SELECT CAST(id AS DECIMAL(9, 2)), CASE WHEN age > 1 THEN [1, 2][1] ELSE (age + 1) * 2 END FROM $",
            "u (id, age) SELECT s.id, date_add(d.day, INTERVAL 1 DAY) FROM $ s LEFT JOIN db.d d ON d.id = s.id");
    private static final List<String> PARAMETERS = List.of(
            "jdbc_url=jdbc:mysql://127.0.0.1:3306/shop?useSSL=false&serverTimezone=Asia%2FShanghai&socketTimeout=1",
            "jdbc_url=jdbc:mysql://[::1]:3306,127.0.0.1/shop?connectionTimeZone=+08:00",
            "server_id=5400-5408",
            "snapshot_split_size=8096",
            "snapshot_parallelism=4",
            "ssl_rootcert=FILE:ca.pem",
            "table=`shop`.t",
            "offset={\"file\": \"binlog.000001\", \"pos\": 4}");
    private static final List<String> OFFSETS = List.of(
            "{\"file\": \"binlog.000001\", \"pos\": 154, \"skip\": 3}",
            "{\"gtids\": \"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-7:9:tag:2,3e11fa47-71ca-11e1-9e33-c80aa9429563:5\"}",
            "{\"timestamp\": \"2025-03-01 08:00:00\"}",
            "{\"lsn\": \"16/B374D848\", \"skip\": \"2\"}",
            "{\"lsn\": 97500059720, \"splitId\": \"binlog-split\"}");
    private static final List<String> COLUMNS = List.of("id", "name", "age");
    private static final TableSchema SOURCE = new TableSchema(
            new TableId("shop", "t"),
            1,
            COLUMNS.stream()
                    .map(name -> new SourceColumn(name, DataType.INT, true, "int", Map.of()))
                    .toList(),
            List.of(0),
            true,
            Map.of());
    private static final String LOGIN = """
            "jdbc_url" = "jdbc:mysql://127.0.0.1:3306", "driver_url" = "d.jar", "driver_class" = "D", "user" = "u",
            "password" = 'it''s'""";
    private static final List<String> DATABASES = List.of(
            "FROM MYSQL ($, 'database' = 'sh*,x', 'include_tables' = '*, shop.t', 'exclude_tables' = '`u`') TO DATABASE `db`",
            "FROM MYSQL ($, database = shop, 'table.t*.target_table' = 'u', 'table.shop.t.exclude_columns' = 'age, n*') TO DATABASE db",
            "FROM MYSQL ($, database = shop, shard_name = eu) TO DATABASE db ('table.create.properties.a' = 1, 'load.max_filter_ratio' = .5)",
            "FROM MYSQL ($, database = shop, schema_change_behavior = stop) TO ROCKETMQ ('topic' = 't', 'secret_key' = 's')");

    @Test
    void jobStatements() {
        assertClearErrors(STATEMENTS, 1500, DamagedSqlTest::read);
    }

    @Test
    void theInsertOfAJob() {
        assertClearErrors(
                SELECTS,
                1500,
                select -> read("CREATE JOB j ON STREAMING DO INSERT INTO " + select.replaceFirst("\\$", CALL)));
    }

    @Test
    void theDatabaseForm() {
        assertClearErrors(
                DATABASES, 1500, body -> read("CREATE JOB j ON STREAMING " + body.replaceFirst("\\$", LOGIN)));
    }

    @Test
    void parameters() {
        assertClearErrors(PARAMETERS, 2000, parameter -> {
            new Report().attempt(() -> Calls.forJob(Calls.postgres(parameter.replace("mysql", "postgresql"))));
            Calls.forJob(Calls.mysql(parameter));
        });
    }

    @Test
    void offsets() {
        Endpoint nowhere = new Endpoint(
                "127.0.0.1",
                0,
                Map.of(),
                new org.postgresql.Driver(),
                "u",
                new Secret(""),
                Tls.DISABLED,
                ZoneOffset.UTC);
        SourceConfig.SourceObject unused = new SourceConfig.SourceObject("unused", true);
        for (SourceConfig config :
                List.of(new SourceConfig.MySql(nowhere, 1), new SourceConfig.Postgres(nowhere, "db", unused, unused))) {
            try (Source source = Sources.open(config)) {
                assertClearErrors(OFFSETS, 2000, text -> {
                    if (Offsets.parse(text).orElse(null) instanceof StartOffset.At at) {
                        source.locate(at.position());
                    }
                });
            }
        }
    }

    private static void read(String script) {
        Masking.statement(script);
        for (Script.Statement statement : Script.split(script)) {
            if (JobStatement.parse(statement.sql()).orElse(null) instanceof JobStatement.CreateJob job) {
                if (job.body() instanceof FromTo fromTo) {
                    design(fromTo);
                } else {
                    bind((InsertStatement) job.body());
                }
            }
            TableFunctionCalls.find(statement.sql(), Set.of("cdc_stream"));
        }
    }

    private static void design(FromTo fromTo) {
        assertThat(JobBody.parse(fromTo.sql())).isEqualTo(fromTo);
        Report report = new Report();
        FromToAmendment.merge(fromTo, fromTo, report);
        DatabaseArguments arguments = DatabaseArguments.parse(fromTo, report);
        arguments.tables().choose(List.of(SOURCE.id()), report);
        arguments.tables().checkColumns(List.of(SOURCE), report);
        if (fromTo.to() instanceof FromTo.ToDatabase) {
            TokenCursor.of(new TableDesign(arguments, ZoneOffset.UTC).createTable(List.of(SOURCE)));
        }
    }

    private static void bind(InsertStatement insert) {
        BoundInsert.bind(
                insert,
                Calls.forJob(insert.arguments()),
                ZoneOffset.UTC,
                SOURCE,
                new TargetTable(
                        new TableName("db", "u"),
                        TargetTable.Model.MERGE_ON_WRITE,
                        COLUMNS.stream()
                                .map(name -> new Column(name, DataType.INT, true))
                                .toList(),
                        List.of("id"),
                        Set.of()),
                null,
                new Report());
    }

    private static void assertClearErrors(List<String> sound, int tries, Consumer<String> parser) {
        assertThat(new Vandal(4)
                        .defects(sound, tries, parser, e -> CdcException.from(e).code() != ErrorCode.INTERNAL))
                .isEmpty();
    }
}
