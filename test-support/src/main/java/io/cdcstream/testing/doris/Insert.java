package io.cdcstream.testing.doris;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Sink;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import io.cdcstream.testing.doris.storage.Values;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** INSERT INTO, with VALUES or a query, as a load under a label. */
final class Insert {
    private final Session session;
    private final Cluster cluster;
    private final Tokens tokens;
    private final Table table;
    private final String label;
    private final List<Column> columns;

    Insert(Session session, Tokens tokens) {
        this.session = session;
        this.cluster = session.cluster;
        this.tokens = tokens;
        this.table = cluster.locked(() -> session.table(tokens));
        this.label = tokens.accept("WITH LABEL")
                ? tokens.name()
                : "label_" + UUID.randomUUID().toString().replace('-', '_');
        TableDefinition definition = cluster.locked(table::definition);
        this.columns = tokens.at("(") && !tokens.at("( SELECT")
                ? tokens.list(() -> definition.column(tokens.name()))
                : definition.columns();
        require(Set.copyOf(columns).size() == columns.size(), "Column specified twice");
    }

    Reply run(Socket connection) throws IOException {
        Load load = new Load(cluster, connection, table.database(), table.name(), label, false);
        List<Sink> filled = new ArrayList<>();
        try {
            boolean visible =
                    load.run(() -> require(cluster.backendAlive, "No available backends for compute"), target -> {
                        filled.add(cluster.locked(this::read));
                        return filled.get(0).accepted();
                    });
            String info = "{'label':'%s', 'status':'%s', 'txnId':'%d'}"
                    .formatted(label, visible ? "VISIBLE" : "COMMITTED", load.transactionId());
            return new Reply.Done(
                    filled.get(0).accepted().size(), filled.get(0).rejected().size(), info);
        } finally {
            load.record(Write.Kind.INSERT, Map.of(), 0);
        }
    }

    private Sink read() {
        Sink sink = new Sink(table, columns);
        List<List<@Nullable String>> rows = tokens.accept("VALUES")
                ? cluster.engine.values(tokens, session)
                : cluster.engine.query(tokens, session).rows();
        tokens.expectEnd();
        for (List<@Nullable String> values : rows) {
            require(values.size() == columns.size(), "insert into cols should be corresponding to the query output");
            Row row = new Row();
            for (int i = 0; i < columns.size(); i++) {
                // The planner puts a cast or a substring before the sink, so strictness never sees these.
                ColumnType type = columns.get(i).type();
                row.set(columns.get(i), Values.cut(Values.convert(values.get(i), type), type));
            }
            sink.add(row, "");
        }
        boolean strict = session.variables.isOn("enable_insert_strict");
        if (sink.exceeds(strict ? 0 : Double.parseDouble(session.variables.get("insert_max_filter_ratio")))) {
            String problem = strict ? "Insert has filtered data in strict mode" : "Insert has too many filtered data";
            throw new DorisError(problem + ", tracking_url=" + cluster.saveErrorLog(sink.rejected()));
        }
        return sink;
    }
}
