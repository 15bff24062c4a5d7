package io.cdcstream.testing.doris;

import io.cdcstream.testing.Ports;
import io.cdcstream.testing.doris.sql.Result;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Partition;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW and DESC. */
final class ShowStatements {
    private final Session session;
    private final Cluster cluster;
    private final Tokens tokens;
    private final List<List<@Nullable String>> rows = new ArrayList<>();

    ShowStatements(Session session, Tokens tokens) {
        this.session = session;
        this.cluster = session.cluster;
        this.tokens = tokens;
    }

    Result run() {
        return Result.ofText(fill(), rows);
    }

    /** Adds the rows, and gives the names of their columns. */
    private String fill() {
        if (tokens.accept("DESC") || tokens.accept("DESCRIBE")) {
            return describe(session.table(tokens).definition());
        }
        tokens.expect("SHOW");
        if (tokens.accept("CREATE TABLE")) {
            Table table = session.table(tokens);
            add(table.name(), new TableText(table, cluster.options).createStatement());
            return "Table,Create Table";
        }
        if (tokens.accept("PARTITIONS FROM")) {
            return partitions(session.table(tokens));
        }
        if (tokens.accept("ALTER TABLE COLUMN")) {
            return schemaChanges();
        }
        if (tokens.accept("DATABASES")) {
            cluster.catalog.databases().forEach(this::add);
            return "Database";
        }
        if (tokens.accept("TABLES")) {
            String database = tokens.accept("FROM") ? tokens.name() : session.database();
            cluster.catalog.tables(database).keySet().stream().filter(like()).forEach(this::add);
            return "Tables_in_" + database;
        }
        if (tokens.accept("VARIABLES")) {
            session.variables.all().keySet().stream()
                    .filter(like())
                    .forEach(name -> add(name, session.variables.get(name)));
            return "Variable_name,Value";
        }
        if (tokens.accept("WARNINGS")) {
            return "Level,Code,Message";
        }
        return nodes();
    }

    private String schemaChanges() {
        String database = tokens.accept("FROM") ? tokens.name() : session.database();
        DorisError.require(cluster.catalog.has(database), "Unknown database '" + database + "'");
        Optional<String> table = tokens.accept("WHERE TABLENAME =") ? Optional.of(tokens.string()) : Optional.empty();
        cluster.schemaChanges
                .list(database, table)
                .forEach(change -> add(change.id, change.table.name(), change.state, change.message));
        return "JobId,TableName,State,Msg";
    }

    private String nodes() {
        String build = cluster.options.build();
        if (tokens.accept("BACKENDS")) {
            add(10_002, Ports.LOOPBACK, 9050, cluster.backendPort, cluster.backendAlive, false, "100.000 GB", build);
            return "BackendId,Host,HeartbeatPort,HttpPort,Alive,SystemDecommissioned,TotalCapacity,Version";
        }
        tokens.expect("FRONTENDS");
        for (Frontend each : cluster.frontends) {
            boolean master = each.master().equals(each);
            add(
                    "fe_" + rows.size(),
                    Ports.LOOPBACK,
                    each.httpPort(),
                    each.queryPort(),
                    "FOLLOWER",
                    master,
                    each.isUp(),
                    build);
        }
        return "Name,Host,HttpPort,QueryPort,Role,IsMaster,Alive,Version";
    }

    private String describe(TableDefinition table) {
        boolean replaces = table.model() == TableDefinition.Model.UNIQUE && !table.mergesOnWrite();
        for (Column column : session.showsHidden() ? table.withHiddenColumns() : table.columns()) {
            boolean key = table.isKey(column);
            String extra =
                    key ? "" : replaces ? "REPLACE" : column.aggregation().isEmpty() ? "NONE" : column.aggregation();
            add(
                    column.name(),
                    TableText.spell(column.type(), cluster.options),
                    column.nullable() ? "Yes" : "No",
                    key,
                    column.defaultValue(),
                    extra);
        }
        return "Field,Type,Null,Key,Default,Extra";
    }

    /** A table without ranges has one partition of its own name. Emptying a table gives it new partitions. */
    private String partitions(Table table) {
        List<String> names = table.definition().partitionColumn().isPresent()
                ? table.definition().partitions().stream().map(Partition::name).toList()
                : List.of(table.name());
        for (String name : names) {
            add((table.id() * 1000 + table.generation()) * 1000 + rows.size(), name, table.version() + 1, "NORMAL");
        }
        return "PartitionId,PartitionName,VisibleVersion,State";
    }

    private Predicate<String> like() {
        String pattern = tokens.accept("LIKE") ? tokens.string() : "%";
        return Pattern.compile(Pattern.quote(pattern).replace("%", "\\E.*\\Q").replace("_", "\\E.\\Q"))
                .asMatchPredicate();
    }

    private void add(@Nullable Object... values) {
        rows.add(Stream.of(values).map(value -> Objects.toString(value, null)).toList());
    }
}
