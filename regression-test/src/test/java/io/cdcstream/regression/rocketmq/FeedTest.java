package io.cdcstream.regression.rocketmq;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Feeds through the real server into a broker that wants an account and takes small messages. */
class FeedTest {
    private static final String MYSQL_TYPES = """
            CREATE TABLE t (id int PRIMARY KEY, u bigint unsigned, d decimal(30,2), f float, b bit(1), bits bit(10),
                day date, at datetime(3), ts timestamp(6) NULL, tm time, bin varbinary(4), j json, s varchar(20))""";
    private static final String MYSQL_ROW = """
            INSERT INTO t VALUES (1, 18446744073709551615, 12.50, 0.1, 1, 513, '2024-02-29', '2024-11-03 01:30:00.120',
                '2024-11-03 06:30:00.000001', '09:15', 0x00FF, '{"a": 1}', 'say "é😀"\\n')""";

    private static RocketMq broker;
    private static ServerProcess server;
    private static Feeds feeds;

    @BeforeAll
    static void start() throws IOException {
        broker = RocketMq.start(RocketMq.ACL, "maxMessageSize=65536");
        List<String> launcher = new ArrayList<>(List.of("env", "CDC_SECRET_MQ=" + RocketMq.SECRET_KEY));
        launcher.addAll(Build.launcher());
        server = new ServerProcess(launcher).start();
        feeds = new Feeds(server, broker);
    }

    @AfterAll
    static void stop() {
        try (RocketMq stopping = broker;
                ServerProcess closing = server) {
            assertThat(server.log()).doesNotContain(RocketMq.SECRET_KEY, "SLF4J");
        }
    }

    @AfterEach
    void dropJobs() {
        feeds.dropAll();
    }

    @Test
    void flinkReadsBothFormatsOfMySqlsValues() throws Exception {
        try (TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute("SET time_zone = '+00:00'", MYSQL_TYPES, MYSQL_ROW);
            try (Inbox debezium = feeds.create("plain", Feeds.from(source));
                    Inbox epoch = feeds.create(
                            "epoch", Feeds.from(source, "offset", "snapshot"), "temporal_format", "epoch");
                    Inbox canal = feeds.create("canal", Feeds.from(source), "format", "Canal-JSON")) {
                source.execute("UPDATE t SET s = NULL, d = -1", "UPDATE t SET id = 2", "DELETE FROM t");

                String columns =
                        "id INT, u DECIMAL(20,0), d DECIMAL(30,2), f FLOAT, `day` DATE, `at` TIMESTAMP(3), tm TIME, j STRING, s STRING";
                String first =
                        "[1, 18446744073709551615, 12.50, 0.1, 19782, 2024-11-03T01:30:00.120, 33300000, {\"a\": 1}, say \"é😀\"\n]";
                String second =
                        "[%d, 18446744073709551615, -1.00, 0.1, 19782, 2024-11-03T01:30:00.120, 33300000, {\"a\": 1}, null]";
                List<String> changes = List.of(
                        "+I" + first,
                        "-U" + first,
                        "+U" + second.formatted(1),
                        "-D" + second.formatted(1),
                        "+I" + second.formatted(2),
                        "-D" + second.formatted(2));
                assertThat(FlinkDecoders.decode(false, columns, debezium.take(5)))
                        .isEqualTo(changes);
                assertThat(FlinkDecoders.decode(true, columns, canal.take(5))).isEqualTo(changes);

                assertThat(FlinkDecoders.decode(false, "b BOOLEAN, ts TIMESTAMP_LTZ(6), bin BYTES", debezium.take(5)))
                        .startsWith("+I[true, 2024-11-03T06:30:00.000001, 00ff]");
                assertThat(epoch.take(1).get(0).body())
                        .contains(
                                "\"day\":19782,\"at\":1730597400120,\"ts\":\"2024-11-03T06:30:00.000001Z\",\"tm\":33300000000");
                assertThat(canal.take(5).get(0).json().at("/data/0").toString())
                        .contains(
                                "\"b\":\"1\",\"bits\":\"513\"",
                                "\"ts\":\"2024-11-03 01:30:00.000001\"",
                                "\"bin\":\"\\u0000ÿ\"");
                JsonNode update = canal.take(5).get(1).json();
                assertThat(update.at("/old/0").fieldNames()).toIterable().containsExactly("d", "s");
                assertThat(update.get("pkNames") + " " + update.at("/mysqlType/u") + " " + update.at("/sqlType/tm"))
                        .matches("\\[\"id\"] \"bigint.* unsigned\" 92");

                assertThat(debezium.take(5))
                        .extracting(message -> message.tag() + message.key())
                        .containsExactly("t1", "t1", "t1", "t2", "t2");
                Inbox.Received logged = debezium.take(5).get(1);
                JsonNode origin = logged.json().get("source");
                assertThat(Stream.of("connector", "name", "db", "table", "snapshot", "sequence")
                                .map(name -> origin.get(name).asText()))
                        .containsExactly(
                                "mysql", "plain", source.name(), "t", "false", Long.toString(logged.position()));
                assertThat(origin.get("pos").asLong()).isPositive();
            }
        }
    }

    @Test
    @Tag("long")
    void tablesComeAndChangeInTheSourcesOrder() throws Exception {
        try (TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute(
                    "CREATE TABLE a (id int PRIMARY KEY, v int, hidden int)",
                    "CREATE TABLE `b ||c` (k varchar(9), n int, PRIMARY KEY (k, n))",
                    "CREATE TABLE left_out (id int PRIMARY KEY)");
            Map<String, String> keys =
                    Feeds.from(source, "exclude_tables", "left_out", "table.a.exclude_columns", "hidden");
            try (Inbox inbox = feeds.create(
                    "ordered", keys, "order", "table", "include_schema_changes", "true", "format", "canal")) {
                source.execute(
                        "BEGIN",
                        "INSERT INTO a VALUES (1, 1, 1)",
                        "INSERT INTO `b ||c` VALUES ('x, y', 1)",
                        "INSERT INTO left_out VALUES (1)",
                        "UPDATE a SET v = 2",
                        "INSERT INTO a VALUES (2, 2, 2)",
                        "COMMIT",
                        "TRUNCATE a",
                        "ALTER TABLE a ADD w int",
                        "INSERT INTO a VALUES (3, 3, 3, 3)");
                feeds.catchUp("ordered");
                source.execute("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (7)");
                feeds.catchUp("ordered");

                assertThat(inbox.briefs(8))
                        .containsExactly(
                                "a INSERT null [{'id':'1','v':'1'}]",
                                "b%20%7C%7Cc INSERT null [{'k':'x, y','n':'1'}]",
                                "a UPDATE [{'v':'1'}] [{'id':'1','v':'2'}]",
                                "a INSERT null [{'id':'2','v':'2'}]",
                                "a TRUNCATE null null",
                                "a ALTER null null",
                                "a INSERT null [{'id':'3','v':'3','w':'3'}]",
                                "later INSERT null [{'id':'7'}]");
                assertThat(inbox.take(8).get(1).key()).isEqualTo("x%2C%20y,1");
                assertThat(inbox.kept().stream()
                                .filter(message -> message.tag().equals("a"))
                                .map(Inbox.Received::queue)
                                .distinct())
                        .hasSize(1);

                source.execute("ALTER TABLE a ADD x int NOT NULL DEFAULT 5");
                feeds.catchUp("ordered");
                assertThat(feeds.status("ordered", "Health")).isEqualTo("may_differ");
                assertThat(feeds.status("ordered", "Warnings")).contains("RESYNC JOB");
                assertThatThrownBy(() -> server.execute("VERIFY JOB ordered")).hasMessageContaining("RESYNC JOB");
                server.execute("RESYNC JOB ordered");
                feeds.catchUp("ordered");
                assertThat(inbox.briefs(12).subList(9, 12))
                        .containsExactlyInAnyOrder(
                                "a INSERT null [{'id':'3','v':'3','w':'3','x':'5'}]",
                                "b%20%7C%7Cc INSERT null [{'k':'x, y','n':'1'}]",
                                "later INSERT null [{'id':'7'}]");
                assertThat(feeds.status("ordered", "Warnings")).doesNotContain("RESYNC");
            }
        }
    }

    @Test
    void aRowOverTheLimitPausesTheJobUntilItMayBeDropped() throws Exception {
        try (TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v mediumtext)",
                    "INSERT INTO t VALUES "
                            + IntStream.range(100, 300)
                                    .mapToObj(id -> "(" + id + ", repeat('x', 3000))")
                                    .collect(joining(", ")));
            try (Inbox inbox = feeds.create("large", Feeds.from(source));
                    Inbox hopeful = feeds.create("hopeful", Feeds.from(source), "max_message_bytes", "1000000")) {
                source.execute(
                        "INSERT INTO t VALUES (1, repeat('y', 65000))",
                        "INSERT INTO t VALUES (2, repeat('z', 70000))",
                        "INSERT INTO t VALUES (3, '')");

                feeds.awaitStatus("large", "ErrorMsg", "(id=2)", "RocketMQ takes 65536", "max_filter_ratio");
                assertThat(inbox.take(201))
                        .last()
                        .extracting(Inbox.Received::key)
                        .isEqualTo("1");
                server.execute("ALTER JOB large PROPERTIES ('load.max_filter_ratio' = '1')", "RESUME JOB large");
                feeds.catchUp("large");
                assertThat(inbox.take(202))
                        .hasSize(202)
                        .last()
                        .extracting(Inbox.Received::key)
                        .isEqualTo("3");
                assertThat(feeds.status("large", "LoadStatistic")).contains("\"filteredRows\":1");
                assertThat(feeds.status("large", "Warnings")).contains("(id=2)");
                assertThat(feeds.status("large", "Health")).isEqualTo("may_differ");

                feeds.awaitStatus("hopeful", "ErrorMsg", "the message of t with the key 2", "on_oversize");
                server.execute("RESUME JOB hopeful PROPERTIES ('on_oversize' = 'drop')");
                feeds.catchUp("hopeful");
                assertThat(hopeful.take(202))
                        .hasSize(202)
                        .extracting(Inbox.Received::key)
                        .contains("1", "3");
                assertThat(feeds.status("hopeful", "Warnings")).contains("too large: 1 in all");
                assertThat(feeds.status("hopeful", "Health")).isEqualTo("may_differ");
            }
        }
    }

    @Test
    void statementsCheckTheKeysAndShowNoCredentials() throws Exception {
        try (TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            Map<String, String> keys = Feeds.from(source);
            assertRefused(
                    feeds.statement("j", keys, "topik", "x", "order", "row", "topic", "a.b"),
                    "Did you mean 'topic'?",
                    "key or table",
                    "a.b");
            assertRefused(feeds.statement("j", keys, "name_server", " "), "name_server is required");
            assertRefused(
                    feeds.statement("j", keys, "name_server", "127.0.0.1:" + Ports.free()),
                    "does not answer at 127.0.0.1:");
            assertRefused(feeds.statement("j", keys, "secret_key", ""), "account is incomplete");
            assertRefused(
                    feeds.statement("j", keys, "secret_key", "wrong"),
                    "refused the login",
                    "access_key and secret_key");
            assertRefused(feeds.statement("j", keys, "access_key", "", "secret_key", ""), "refused the login");
            assertRefused(feeds.statement("j", keys, "secret_key_env", RocketMq.SECRET_KEY), "CDC_SECRET_");
            assertRefused(
                    feeds.statement("j", keys, "secret_key_env", "CDC_SECRET_NONE"), "CDC_SECRET_NONE", "is not set");
            assertRefused(feeds.statement("j", keys, "cluster", "other"), "DefaultCluster");
            assertRefused(feeds.statement("j", Feeds.from(source, "shard_columns", "true")), "shard_columns");
            assertRefused(feeds.statement("j", keys).replace("'secret_key' =", "'secret_key'"), "=");

            String create = feeds.statement(
                    "j", keys, "name_server", "127.0.0.1:%d; %s".formatted(Ports.free(), broker.nameServer()));
            assertThat(server.query("EXPLAIN " + create).toString())
                    .contains("The topic is created, with 4 queues", "65536", source.name() + ".t");
            assertThat(server.query("EXPLAIN " + create).toString()).contains("The topic is created");
            server.execute(create);
            feeds.catchUp("j");
            assertThat(server.query("SELECT * FROM job_tables('type' = 'insert')")
                            .toString())
                    .contains("RocketMQ topic j");
            assertThat(server.query("SHOW CREATE JOB j") + " " + server.query("SELECT * FROM jobs('type' = 'insert')"))
                    .contains("TO ROCKETMQ", broker.nameServer())
                    .doesNotContain(RocketMq.SECRET_KEY, RocketMq.ACCESS_KEY);

            server.execute("PAUSE JOB j");
            assertRefused(
                    "ALTER JOB j FROM MYSQL TO ROCKETMQ ('format' = 'canal-json')",
                    "format of a feed cannot be changed");
            assertRefused("ALTER JOB j FROM MYSQL TO ROCKETMQ ('order' = 'table')", "another topic");
            assertRefused(
                    "ALTER JOB j FROM MYSQL ('table.t.target_table' = 'u') TO ROCKETMQ",
                    "Another tag",
                    "another topic");
            assertRefused("ALTER JOB j FROM MYSQL TO ROCKETMQ ('secret_key' = 'wrong')", "refused the login");
            source.execute("INSERT INTO t VALUES (2)", "TRUNCATE t");
            server.execute(
                    "ALTER JOB j FROM MYSQL TO ROCKETMQ ('topic' = 'moved', 'queues' = '2', 'secret_key' = 'old', 'secret_key_env' = 'CDC_SECRET_MQ')",
                    "RESUME JOB j");
            feeds.catchUp("j");
            try (Inbox moved = new Inbox(broker, "moved")) {
                assertThat(moved.briefs(3)).containsExactly("t c null {'id':2}", "t t null null", "t t null null");
            }
        }
    }

    @Test
    @Tag("long")
    void postgresGivesOldRowsWhereItLogsThem() throws Exception {
        try (TestDatabase source = TestDatabases.postgres().newDatabase()) {
            source.execute(
                    "CREATE TABLE whole (id int PRIMARY KEY, ok boolean, n numeric, ts timestamptz, tm time(3), ids int[], x float8)",
                    "ALTER TABLE whole REPLICA IDENTITY FULL",
                    "CREATE TABLE keyed (id int PRIMARY KEY, v text)",
                    "INSERT INTO keyed VALUES (1, 'a')");
            assertThat(server.query("EXPLAIN " + feeds.statement("pg", Feeds.from(source)))
                            .toString())
                    .contains("REPLICA IDENTITY FULL");
            try (Inbox debezium = feeds.create("pg", Feeds.from(source));
                    Inbox canal = feeds.create(
                            "pg_canal", Feeds.from(source, "include_tables", "whole"), "format", "canal-json")) {
                source.execute(
                        "INSERT INTO whole VALUES (1, true, 1.50, '2024-11-03 06:30Z', '24:00', '{1,2}', 'NaN')",
                        "UPDATE whole SET tm = '01:02:03', ok = false",
                        "UPDATE keyed SET v = 'b'",
                        "DELETE FROM keyed");

                List<Inbox.Received> messages = debezium.take(5);
                assertThat(debezium.briefs(5))
                        .startsWith(
                                "keyed r null {'id':1,'v':'a'}",
                                "whole c null {'id':1,'ok':true,'n':'1.50','ts':'2024-11-03 06:30:00.000000Z','tm':'24:00:00','ids':[1,2],'x':'NaN'}")
                        .endsWith("keyed u null {'id':1,'v':'b'}", "keyed d {'id':1} null");
                assertThat(FlinkDecoders.decode(
                                false, "ok BOOLEAN, n DECIMAL(5,2), ids ARRAY<INT>, x DOUBLE", messages.subList(2, 3)))
                        .containsExactly("-U[true, 1.50, [1, 2], NaN]", "+U[false, 1.50, [1, 2], NaN]");
                assertThat(FlinkDecoders.decode(true, "id INT, ok BOOLEAN", canal.take(2)))
                        .containsExactly("+I[1, true]", "-U[1, true]", "+U[1, false]");
                JsonNode origin = messages.get(1).json().get("source");
                assertThat(Stream.of("connector", "db", "schema")
                                .map(name -> origin.get(name).asText()))
                        .containsExactly("postgresql", source.name(), "public");
                assertThat(origin.get("lsn").asLong()).isPositive();

                source.execute(
                        "INSERT INTO keyed SELECT 2, string_agg(md5(n::text), '') FROM generate_series(1, 500) n",
                        "UPDATE keyed SET id = id");
                feeds.awaitStatus("pg", "ErrorMsg", "REPLICA IDENTITY FULL");
                feeds.dropAll();
            }
        }
    }

    @Test
    @Tag("long")
    void mongoDbGivesOldDocumentsWhereItKeepsThem() throws Exception {
        try (MongoTestDatabase source = TestDatabases.mongodb().newDatabase()) {
            source.execute(
                    "{create: 'whole', changeStreamPreAndPostImages: {enabled: true}}",
                    "{insert: 'keyed', documents: [{_id: 1, v: 1}]}");
            Map<String, String> keys = SourceParameters.of(source);
            keys.remove("type");
            keys.put("offset", "initial");
            assertThat(server.query("EXPLAIN " + feeds.statement("mongo", keys)).toString())
                    .contains("changeStreamPreAndPostImages");
            try (Inbox inbox = feeds.create("mongo", keys)) {
                for (String collection : List.of("whole", "keyed")) {
                    source.execute(
                            "{update: '%s', updates: [{q: {_id: 1}, u: {$set: {v: 2}}, upsert: true}]}"
                                    .formatted(collection),
                            "{update: '%s', updates: [{q: {_id: 1}, u: {$set: {v: 3}}}]}".formatted(collection),
                            "{delete: '%s', deletes: [{q: {_id: 1}, limit: 1}]}".formatted(collection));
                }

                List<Inbox.Received> messages = inbox.take(7);
                assertThat(FlinkDecoders.decode(false, "_id STRING, doc STRING", messages.subList(1, 4)))
                        .map(row -> row.replaceAll("[\" ]", ""))
                        .containsExactly(
                                "+I[1,{_id:1,v:2}]", "-U[1,{_id:1,v:2}]", "+U[1,{_id:1,v:3}]", "-D[1,{_id:1,v:3}]");
                assertThat(inbox.briefs(7))
                        .filteredOn(brief -> brief.startsWith("keyed"))
                        .map(brief -> brief.replaceAll("['\\\\ ]", ""))
                        .containsExactly(
                                "keyedrnull{_id:1,doc:{_id:1,v:1}}",
                                "keyedunull{_id:1,doc:{_id:1,v:2}}",
                                "keyedunull{_id:1,doc:{_id:1,v:3}}",
                                "keyedd{_id:1}null");
                assertThat(messages).extracting(Inbox.Received::key).containsOnly("1");
                assertThat(messages.get(1).json().at("/source/connector").asText())
                        .isEqualTo("mongodb");
            }
        }
    }

    @Test
    @Tag("long")
    void aServerInFrontOfDorisFeedsToo() throws Exception {
        try (DorisStandIn doris = DorisStandIn.start();
                ServerProcess front =
                        new ServerProcess(Build.launcher()).inFrontOf(doris).start();
                TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            Feeds inFront = new Feeds(front, broker);
            try (Inbox inbox = inFront.create("front", Feeds.from(source))) {
                front.stop();
                source.execute("DELETE FROM t");
                front.start();
                inFront.catchUp("front");
                assertThat(inbox.briefs(2)).containsExactly("t r null {'id':1}", "t d {'id':1} null");
                inFront.dropAll();
            }
        }
    }

    private static void assertRefused(String sql, String... parts) {
        assertThatThrownBy(() -> server.execute(sql))
                .cause()
                .hasMessageContainingAll(parts)
                .hasMessageNotContainingAny(RocketMq.SECRET_KEY, RocketMq.ACCESS_KEY);
    }
}
