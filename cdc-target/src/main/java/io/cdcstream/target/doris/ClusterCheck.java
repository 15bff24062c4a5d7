package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.TargetTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tries what jobs rely on against a cluster, on tables of its own, which it drops again. */
public final class ClusterCheck {
    private static final String AWKWARD_TEXT = "tab\t line\n \"quote' back\\slash 数据 😀";
    private static final String SEQUENCED = "\"function_column.sequence_col\" = \"amount\", ";

    private final DorisTarget target;
    private final Path folder;
    private final String database;
    private final Consumer<Verdict> listener;
    private final TrialTables tables;
    private boolean allPassed = true;

    /** The outcome of one trial. {@code detail} says why it failed. */
    public record Verdict(String trial, boolean passed, String detail) {}

    private ClusterCheck(DorisTarget target, Path folder, String database, Consumer<Verdict> listener) {
        this.target = target;
        this.folder = folder;
        this.database = database;
        this.listener = listener;
        this.tables = new TrialTables(target, database);
    }

    /** Tells the listener of each trial as it ends, and says whether all passed. */
    public static boolean run(DorisConfig config, String database, Consumer<Verdict> listener) throws IOException {
        Path folder = Files.createTempDirectory("cdc-stream-check");
        try (DorisTarget target = new DorisTarget(config, folder)) {
            ClusterCheck check = new ClusterCheck(target, folder, database, listener);
            check.runAll();
            return check.allPassed;
        } finally {
            PrivateFiles.delete(folder);
        }
    }

    private void runAll() {
        try {
            listener.accept(new Verdict("SQL port", true, target.version()));
        } catch (CdcException e) {
            fail("SQL port", e);
            return;
        }
        try {
            if (trial("tables in " + database, this::createsTables)) {
                trial("direct route", this::direct);
                trial("columns route", this::columns);
                trial("staged route", this::staged);
                trial("deletes by key alone", this::deletes);
                trial("values that do not fit", this::misfits);
                trial("label replay", this::replay);
                trial("sequence column", this::sequence);
                trial("truncated target", this::truncated);
                trial("truncation of one shard", this::shards);
                trial("table creation", this::creation);
                trial("schema changes", this::schemaChanges);
            }
        } finally {
            trial("clean-up", tables::dropAll);
        }
    }

    private boolean trial(String name, Runnable trial) {
        try {
            trial.run();
            listener.accept(new Verdict(name, true, ""));
            return true;
        } catch (CdcException e) {
            fail(name, e);
            return false;
        }
    }

    private void fail(String name, CdcException failure) {
        allPassed = false;
        listener.accept(new Verdict(name, false, failure.getMessage()));
    }

    private void createsTables() {
        if (!target.hasDatabase(database)) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE, "There is no database '%s'.".formatted(database), "Create it first.");
        }
        expect("the model", target.describe(tables.newTable("")).model(), TargetTable.Model.MERGE_ON_WRITE);
    }

    private void direct() {
        TableName table = tables.newTable("");
        tables.job("id, name, amount", "")
                .insert(1, AWKWARD_TEXT, 1)
                .insert(2, "\\N", 2)
                .insert(3, "", 3)
                .insert(4, null, 4)
                .apply();
        tables.expectRows(table, "1|" + AWKWARD_TEXT + "|1", "2|\\N|2", "3||3", "4|NULL|4");
    }

    private void columns() {
        TableName table = tables.newTable("");
        TrialJob job = tables.job("id, concat(name, '·é'), amount + 1", "")
                .insert(1, "a", 41)
                .apply();
        expect("the need for a staging table", job.hasStaged(folder), false);
        tables.expectRows(table, "1|a·é|42");
    }

    private void staged() {
        TableName labels = tables.newTable("");
        tables.execute("INSERT INTO " + Quoting.name(labels) + " VALUES (1, 'one', 0), (2, 'two', 0)");
        TableName table = tables.newTable("");
        tables.job("s.id, d.name, s.amount", "JOIN " + Quoting.name(labels) + " d ON d.id = s.id WHERE s.name = 'kept'")
                .insert(1, "kept", 10)
                .insert(2, "dropped", 20)
                .insert(3, "kept", 30)
                .apply();
        tables.expectRows(table, "1|one|10");
    }

    private void deletes() {
        onEachRoute((table, job) -> {
            job.insert(1, "a", 1)
                    .insert(2, "b", 2)
                    .apply()
                    .delete(1)
                    .delete(2)
                    .insert(2, "c", 3)
                    .apply();
            tables.expectRows(table, "2|c|3");
        });
    }

    private void misfits() {
        onEachRoute((table, job) -> {
            expectPause("a value that is too long", job.insert(1, "x".repeat(101), 1), "does not fit");
            tables.expectRows(table);
        });
    }

    private void onEachRoute(BiConsumer<TableName, TrialJob> trial) {
        trial.accept(tables.newTable(""), tables.job("id, name, amount", ""));
        trial.accept(tables.newTable(""), tables.job("id, concat(name, ''), amount + 0", ""));
        trial.accept(tables.newTable(""), tables.job("id, name, amount", "WHERE amount > 0"));
    }

    /** The second write under each label differs from the first, so the rows show whether Doris took it. */
    private void replay() {
        TableName table = tables.newTable("");
        String label = "cdc_check_" + tables.lastId();
        try (SqlPort sql = new SqlPort(target.cluster(), new Interruption())) {
            Courier courier = new Courier(target.cluster(), folder, sql, new Interruption());
            expect("the state of an unused label", courier.stateOf(database, label), Courier.LabelState.UNKNOWN);
            send(courier, new Step.Load(table, label + "_mark", LoadHeaders.EMPTY_LOAD, "", 0, 0));
            for (int attempt = 1; attempt <= 2; attempt++) {
                int amount = attempt;
                long length = Body.write(folder.resolve(label), new int[] {1}, (row, json) -> {
                    json.name(new JsonLines.Name("id")).number(row);
                    json.name(new JsonLines.Name("amount")).number(amount);
                });
                send(courier, new Step.Load(table, label, LoadHeaders.strictJson("UTC"), label, 0, length));
                String insert = "INSERT INTO %s WITH LABEL %s_insert (id, amount) SELECT 2, %d FROM %1$s WHERE id = 1"
                        .formatted(Quoting.name(table), label, amount);
                send(courier, new Step.Insert(table, label + "_insert", insert, new Step.StagedRows(table, "", 0)));
            }
            for (String used : List.of(label + "_mark", label, label + "_insert")) {
                expect(
                        "Doris's memory of " + used,
                        courier.stateOf(database, used) != Courier.LabelState.UNKNOWN,
                        true);
            }
        }
        tables.expectRows(table, "1|NULL|1", "2|NULL|1");
    }

    private static void send(Courier courier, Step.Write write) {
        Courier.Outcome outcome = courier.send(write);
        if (outcome instanceof Courier.Refused refused) {
            throw refused.reason();
        } else if (outcome instanceof Courier.Lost lost) {
            throw lost.reason();
        }
        expect("the outcome", outcome, new Courier.Visible());
    }

    private void sequence() {
        TableName table = tables.newTable(SEQUENCED);
        TrialJob job = tables.job("id, name, amount", "")
                .insert(1, "a", 5)
                .insert(2, "b", 5)
                .apply()
                .delete(1)
                .apply();
        tables.expectRows(table, "2|b|5");
        job.insert(2, "c", 5).apply();
        tables.expectRows(table, "2|c|5");
        expectPause("a lower sequence value", job.insert(2, "d", 4), "sequence column");
        // Compaction may have removed the deleted row, and then the new one rightly goes in.
        try {
            job.insert(1, "e", 4).apply();
        } catch (CdcException e) {
            expect("the reason for the pause", e.getMessage().contains("is lower than"), true);
            return;
        }
        tables.expectRows(table, "1|e|4", "2|c|5");
    }

    private void truncated() {
        TableName table = tables.newTable("");
        TrialJob job = tables.job("id, name, amount", "").insert(1, "a", 1).apply();
        tables.execute("TRUNCATE TABLE " + Quoting.name(table));
        expectPause("a target that someone else truncated", job.insert(2, "b", 2), "truncated");
    }

    /** Each job writes a constant to the key. */
    private void shards() {
        TableName table = tables.newTable("");
        tables.job("1, name, amount", "").insert(7, "kept", 1).apply();
        tables.job("2, name, amount", "").insert(7, "gone", 2).apply().truncate();
        tables.expectRows(table, "1|kept|1");
    }

    /** As a job of a whole database makes its tables. */
    private void creation() {
        TableName table = tables.newName();
        target.createTable(
                ("CREATE TABLE IF NOT EXISTS %s (`id` INT NOT NULL, `name` VARCHAR(100) NULL, `amount` INT NULL,"
                                + " `größe` STRING NULL COMMENT 'é') UNIQUE KEY(`id`) DISTRIBUTED BY HASH(`id`) BUCKETS AUTO"
                                + " PROPERTIES (\"enable_unique_key_merge_on_write\" = \"true\")")
                        .formatted(Quoting.name(table)));
        tables.job("id, name, amount", "").insert(1, "a", 1).apply();
        tables.expectRows(table, "1|a|1");
    }

    /** The job would pause if one of them gave the table new partition ids. */
    private void schemaChanges() {
        TableName table = tables.newTable("");
        TrialJob job = tables.job("id, name, amount", "").insert(1, "a", 1).apply();
        Stream.of(
                        "ADD COLUMN `first` INT NULL",
                        "ADD COLUMN `second` INT NULL",
                        "DROP COLUMN `first`",
                        "RENAME COLUMN `second` `third`",
                        "MODIFY COLUMN `name` VARCHAR(200) NULL",
                        "MODIFY COLUMN `amount` BIGINT NOT NULL")
                .forEach(action ->
                        target.alterTable(tables.lastId(), table, "ALTER TABLE " + Quoting.name(table) + " " + action));
        expect(
                "the columns",
                target.describe(table).columns().stream()
                        .map(column -> column.name() + " " + column.type())
                        .toList(),
                List.of("id INT", "name VARCHAR(200)", "amount BIGINT", "third INT"));
        job.insert(2, "x".repeat(200), 2).apply();
        tables.expectRows(table, "1|a|1", "2|" + "x".repeat(200) + "|2");
    }

    private static void expectPause(String what, TrialJob job, String phrase) {
        try {
            job.apply();
        } catch (CdcException e) {
            if (e.getMessage().contains(phrase)) {
                return;
            }
            throw e;
        }
        throw new CdcException(ErrorCode.INTERNAL, "A job would not have paused at " + what + ".", "");
    }

    static void expect(String what, Object found, Object wanted) {
        if (!found.equals(wanted)) {
            throw new CdcException(
                    ErrorCode.INTERNAL, "For %s, expected %s but found %s.".formatted(what, wanted, found), "");
        }
    }
}
