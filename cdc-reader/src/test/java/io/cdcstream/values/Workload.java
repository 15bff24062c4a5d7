package io.cdcstream.values;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Secret;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A database with a session whose settings are known, and readers on it. */
final class Workload implements AutoCloseable {
    /** With {@code -Dvalues.seed=7 -Dvalues.rows=500}, the property tests take other and more values. */
    static final long SEED = Long.getLong("values.seed", 1);

    static final int RANDOM_ROWS = Integer.getInteger("values.rows", 10);

    private static final AtomicLong READERS = new AtomicLong(91_000);
    private static final String POSTGRES_SESSION = """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres; SET extra_float_digits = 3;
            SET bytea_output = hex""";

    final TestDatabase database;
    final boolean mysql;
    final ZoneId zone;
    final Random random;
    final Connection session;
    final Map<String, String> urlOptions = new HashMap<>();

    Workload(Engine engine, ZoneId zone, long seed) throws SQLException {
        this(TestDatabases.shared(engine).newDatabase(), zone, seed);
    }

    Workload(TestDatabase database, ZoneId zone, long seed) throws SQLException {
        this.database = database;
        this.mysql = database.server().engine() == Engine.MYSQL;
        this.zone = zone;
        this.random = new Random(seed);
        this.session = database.connect();
        execute(mysql ? "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'" : POSTGRES_SESSION);
    }

    /** Every type of this server, after defining those that need it. */
    List<TypeCase> defineTypes() {
        if (mysql) {
            return MySqlTypes.of(database.server(), zone);
        }
        execute(PostgresTypes.DEFINITIONS);
        return PostgresTypes.of(database.server(), zone);
    }

    void execute(String sql) {
        tryTo(sql, "");
    }

    /** False if the statement fails with that SQLSTATE. */
    boolean tryTo(String sql, String toleratedState) {
        try (Statement statement = session.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            return true;
        } catch (SQLException e) {
            if (toleratedState.equals(e.getSQLState())) {
                return false;
            }
            throw new IllegalStateException(
                    e.getMessage() + "\nin: " + sql.substring(0, Math.min(1000, sql.length())), e);
        }
    }

    List<List<String>> query(String sql) {
        try (Statement statement = session.createStatement()) {
            statement.setEscapeProcessing(false);
            return SqlEndpoint.rows(statement.executeQuery(sql));
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
        }
    }

    /** What the server says should arrive for the columns {@code c0}, {@code c1} and so on, by the column {@code id}. */
    Map<String, List<String>> expected(String table, List<TypeCase> columns) {
        String guard =
                mysql ? "CASE WHEN @v IS NOT NULL THEN %s END" : "CASE WHEN num_nulls(@v) = 0 THEN (%s)::text END";
        String select = IntStream.range(0, columns.size())
                .mapToObj(i -> guard.formatted(columns.get(i).oracle()).replace("@v", "c" + i))
                .collect(joining(", "));
        if (!mysql) {
            // Names of objects are then printed with their schema.
            execute("SET search_path = pg_catalog");
        }
        Map<String, List<String>> rows = new LinkedHashMap<>();
        for (List<String> row : query("SELECT id, %s FROM %s".formatted(select, id(table)))) {
            List<String> values = new ArrayList<>();
            for (TypeCase column : columns) {
                String text = row.get(values.size() + 1);
                values.add(text == null ? null : column.finish().apply(text));
            }
            rows.put(row.get(0), values);
        }
        if (!mysql) {
            execute("RESET search_path");
        }
        return rows;
    }

    TableId id(String table) {
        return new TableId(mysql ? database.name() : "public", table);
    }

    TestReader read(StartOffset offset, ReaderOptions options, List<String> tables) throws SQLException {
        return new TestReader(
                config(), offset, options, tables.stream().map(this::id).toArray(TableId[]::new));
    }

    SourceConfig config() throws SQLException {
        SourceServer server = database.server();
        Driver driver = DriverManager.getDriver(database.jdbcUrl());
        Endpoint endpoint = new Endpoint(
                server.host(),
                server.port(),
                urlOptions,
                driver,
                server.user(),
                new Secret(server.password()),
                Tls.DISABLED,
                zone);
        long number = READERS.incrementAndGet();
        SourceConfig.SourceObject ours = new SourceConfig.SourceObject("values_" + number, true);
        return mysql
                ? new SourceConfig.MySql(endpoint, number)
                : new SourceConfig.Postgres(endpoint, database.name(), ours, ours);
    }

    static List<TableChanges> changes(TestReader reader) {
        return reader.batches().stream()
                .flatMap(batch -> batch.entries().stream())
                .map(TableChanges.class::cast)
                .toList();
    }

    @Override
    public void close() throws SQLException {
        session.close();
        database.close();
    }
}
