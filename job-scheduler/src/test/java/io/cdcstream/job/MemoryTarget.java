package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A target for plans of plain columns and no WHERE. It outlives a scheduler, as a real one outlives the process. */
final class MemoryTarget implements Target {
    private final Map<String, TargetTable> tables = new HashMap<>();
    private final Map<String, List<List<String>>> rows = new HashMap<>();
    private final Map<Long, String> states = new HashMap<>();
    private String refusedName;
    private final Deque<Consumer<Runnable>> faults = new ArrayDeque<>();

    /** Its first column is its key. */
    synchronized void create(String name, TargetTable.Model model, String... names) {
        List<Column> columns = Stream.of(names)
                .map(column -> new Column(column, DataType.STRING, true))
                .toList();
        tables.put(name, new TargetTable(new TableName("db", name), model, columns, List.of(names[0]), Set.of()));
        rows.put(name, new ArrayList<>());
    }

    synchronized List<String> rows(String table) {
        return rows.get(table).stream().map(row -> String.join(",", row)).toList();
    }

    synchronized Set<Long> jobsWithState() {
        return Set.copyOf(states.keySet());
    }

    /** Makes a batch fail whole if a new image has this name. */
    synchronized void refuse(String name) {
        refusedName = name;
    }

    /** The fault is given the commit of a batch with entries, to run or not. */
    synchronized void aroundNextCommit(Consumer<Runnable> fault) {
        faults.add(fault);
    }

    @Override
    public boolean hasDatabase(String database) {
        return database.equals("db");
    }

    @Override
    public synchronized TargetTable describe(TableName table) {
        return Optional.ofNullable(tables.get(table.name()))
                .orElseThrow(() -> new CdcException(ErrorCode.UNKNOWN_TABLE, "Unknown table " + table + ".", ""));
    }

    @Override
    public List<String> check(InsertPlan plan) {
        return List.of("Keeps rows in memory.");
    }

    @Override
    public synchronized boolean holdsRows(InsertPlan plan) {
        return !rows(plan.target().name().name()).isEmpty();
    }

    @Override
    public synchronized Optional<String> recover(long jobId) {
        return Optional.ofNullable(states.get(jobId));
    }

    @Override
    public Comparisons compare(long jobId) {
        throw new UnsupportedOperationException("Only a target that evaluates SQL can compare");
    }

    @Override
    public synchronized void forget(long jobId) {
        states.remove(jobId);
    }

    @Override
    public void createTable(String sql) {
        throw new UnsupportedOperationException("Only a target that evaluates SQL can create a table");
    }

    @Override
    public void alterTable(long jobId, TableName table, String sql) {
        throw new UnsupportedOperationException("Only a target that evaluates SQL can alter a table");
    }

    @Override
    public Sink open(long jobId, List<InsertPlan> plans) {
        InsertPlan plan = plans.get(0);
        return new Sink() {
            @Override
            public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
                nextFault(batch).accept(() -> commit(jobId, plan, batch, state.get()));
            }

            @Override
            public void close() {}
        };
    }

    private synchronized Consumer<Runnable> nextFault(Batch batch) {
        return batch.entries().isEmpty() || faults.isEmpty() ? Runnable::run : faults.remove();
    }

    private synchronized void commit(long jobId, InsertPlan plan, Batch batch, String state) {
        batch.entries().forEach(this::requireNotRefused);
        List<List<String>> table = rows.get(plan.target().name().name());
        for (Entry entry : batch.entries()) {
            if (entry instanceof Entry.Truncate) {
                table.clear();
            } else if (entry instanceof TableChanges changes) {
                Rows input = new Rows(plan.input().columns());
                IntStream.range(0, changes.size()).forEach(plan.input().writer(changes, input)::appendChange);
                IntStream.range(0, input.size()).forEach(row -> write(plan, input, row, table));
            }
        }
        states.put(jobId, state);
    }

    private void requireNotRefused(Entry entry) {
        if (refusedName != null && entry instanceof TableChanges changes) {
            Rows images = changes.newRows();
            if (IntStream.range(0, images.size())
                    .anyMatch(row -> refusedName.equals(images.vector(1).format(row)))) {
                throw new CdcException(ErrorCode.BAD_ROW, "A name is refused.", "");
            }
        }
    }

    private static void write(InsertPlan plan, Rows input, int index, List<List<String>> table) {
        List<String> names = input.columns().stream().map(Column::name).toList();
        Function<String, String> value =
                name -> String.valueOf(input.vector(names.indexOf(name)).format(index));
        List<String> row = plan.mappings().stream()
                .map(mapping -> value.apply(mapping.inputColumns().get(0)))
                .toList();
        if (plan.target().model().keyed()) {
            table.removeIf(old -> old.get(0).equals(row.get(0)));
        }
        if (!plan.appliesDeletes() || value.apply(ResultSchema.DELETE_SIGN).equals("0")) {
            table.add(row);
        }
    }
}
