package io.cdcstream.target.doris;

import static io.cdcstream.target.doris.ClusterCheck.expect;

import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The tables that {@link ClusterCheck} makes, each with the id of the job that writes it. */
final class TrialTables {
    private final DorisTarget target;
    private final String database;
    private final long firstId =
            System.currentTimeMillis() * 1000 + ThreadLocalRandom.current().nextInt(9) * 100L;
    private final List<TableName> tables = new ArrayList<>();

    TrialTables(DorisTarget target, String database) {
        this.target = target;
        this.database = database;
    }

    void dropAll() {
        for (int i = 0; i < tables.size(); i++) {
            target.forget(firstId + i);
            execute(StagedSql.drop(tables.get(i)));
        }
    }

    /** One replica suits any cluster. */
    TableName newTable(String properties) {
        TableName table = newName();
        execute(("CREATE TABLE %s (`id` INT NOT NULL, `name` VARCHAR(100) NULL, `amount` INT NOT NULL) UNIQUE KEY(`id`)"
                        + " DISTRIBUTED BY HASH(`id`) BUCKETS 1 PROPERTIES (%s\"enable_unique_key_merge_on_write\" = \"true\","
                        + " \"replication_num\" = \"1\")")
                .formatted(Quoting.name(table), properties));
        return table;
    }

    TableName newName() {
        TableName table = new TableName(database, "cdc_check_" + (firstId + tables.size()));
        tables.add(table);
        return table;
    }

    long lastId() {
        return firstId + tables.size() - 1;
    }

    /** Into the newest table. */
    TrialJob job(String selectList, String tail) {
        return new TrialJob(target, lastId(), tables.get(tables.size() - 1), selectList, tail);
    }

    void execute(String statement) {
        target.doWithSql(sql -> sql.execute("a statement of the check", statement));
    }

    void expectRows(TableName table, String... rows) {
        List<String> found = target
                .withSql(sql -> sql.query(
                        "to read " + table, "SELECT id, name, amount FROM " + Quoting.name(table) + " ORDER BY id"))
                .stream()
                .map(row -> row.text("id") + "|" + (row.isNull("name") ? "NULL" : row.text("name")) + "|"
                        + row.text("amount"))
                .toList();
        expect("the rows", found, List.of(rows));
    }
}
