package io.cdcstream.target.embedded;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Shard;
import io.cdcstream.target.BatchImages;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What one batch does to one target table, from all the source tables that write it. It can be run again. */
final class TableWrite {
    /** Each costs many statements to find, so a batch with more is refused whatever the filter ratio. */
    private static final int MOST_FAILING_ROWS = 500;

    private final EngineConnection connection;
    private final TableDefinition table;
    private final Rejects rejects;
    private final List<Part> parts = new ArrayList<>();
    private Destination destination;
    private int size;
    private int failingRows;

    /**
     * The images of one source table.
     *
     * @param first the place of the first among all that are staged together
     */
    private record Part(RowMapping mapping, BatchImages images, int first, BitSet leftOut) {}

    /** A statement failed on some rows, which spoils the transaction that it ran in. */
    static final class FailedRows extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Runnable search;

        private FailedRows(Runnable search) {
            this.search = search;
        }

        /** After the rollback, finds the rows, so that the next run goes without them. Throws if it may not. */
        void leaveOut() {
            search.run();
        }
    }

    TableWrite(EngineConnection connection, TableDefinition table, Rejects rejects) {
        this.table = table;
        this.destination = Destination.of(table);
        this.connection = connection;
        this.rejects = rejects;
    }

    void add(RowMapping mapping, BatchImages images) {
        parts.add(new Part(mapping, images, size, new BitSet()));
        size += images.size();
    }

    /** Whether it begins by removing every row, whoever wrote it. */
    boolean empties() {
        return parts.stream()
                .anyMatch(part -> part.images().truncates()
                        && Shard.of(part.images().plan()).isWhole());
    }

    /** Comes after the last {@link #add}, and before the transaction. */
    void prepare(Overlays overlays) {
        if (parts.stream().anyMatch(part -> part.images().truncates())) {
            overlays.fold(connection, table);
        } else {
            long bytes =
                    parts.stream().mapToLong(part -> part.images().byteSize()).sum();
            destination = overlays.prepare(connection, table, new Overlay.Load(size, bytes));
        }
    }

    /**
     * Only in a transaction that began after the table's lock was taken.
     *
     * @param hopeful whether to count on every row fitting
     */
    void run(boolean hopeful) {
        for (Part part : parts) {
            if (part.images().truncates()) {
                connection.execute(part.mapping().truncation());
            }
        }
        if (size == 0) {
            return;
        }
        Part only = parts.get(0);
        if (hopeful && parts.size() == 1 && DirectWrite.suits(only.images())) {
            try {
                only.mapping().direct().run(connection, only.images(), destination);
                return;
            } catch (CdcException e) {
                throw EngineErrors.ranOutOfMemory(e) ? e : new FailedRows(connection::reset);
            }
        }
        try (Stage stage = parts.get(0).mapping().newStage(connection)) {
            parts.stream().filter(part -> part.images().size() > 0).forEach(part -> fill(stage, part));
            if (rejects.hasRatio()) {
                stage.dropMisfits((order, misfit) -> {
                    Part part = partOf(order);
                    leaveOut(part, (int) (order - part.first()), () -> badRow(misfit.get()));
                });
            }
            stage.merge(stage.check(this::badRow), destination);
        }
    }

    private void fill(Stage stage, Part part) {
        try {
            add(stage, part, 0, part.images().size());
        } catch (CdcException e) {
            if (EngineErrors.ranOutOfMemory(e)) {
                throw e;
            }
            throw new FailedRows(() -> {
                int before = failingRows;
                blame(part, 0, part.images().size(), e);
                connection.reset();
                if (failingRows == before) {
                    throw e;
                }
            });
        }
    }

    private void add(Stage stage, Part part, int from, int to) {
        ImageRelation rows = ImageRelation.of(part.images(), from, to, part.first(), part.leftOut());
        stage.add(part.mapping().input(connection.attach(rows)));
    }

    private void leaveOut(Part part, int image, Supplier<CdcException> fault) {
        part.images().reject(image, rejects, fault);
        part.leftOut().set(image);
    }

    /** An expression that fails does not say on which row, so halve the images until single ones are left. */
    private void blame(Part part, int from, int to, CdcException failure) {
        if (failure.code() != ErrorCode.INVALID_STATEMENT && failure.code() != ErrorCode.BAD_ROW) {
            throw failure;
        }
        if (to - from == 1) {
            CdcException fault = new CdcException(
                    ErrorCode.BAD_ROW,
                    "The job's SELECT failed on %s. %s".formatted(part.images().describe(from), failure.getMessage()),
                    "Mend the SELECT with ALTER JOB, then resume the job.",
                    failure);
            if (failingRows++ == MOST_FAILING_ROWS) {
                throw fault;
            }
            leaveOut(part, from, () -> fault);
            return;
        }
        int middle = (from + to) >>> 1;
        failureOf(part, from, middle).ifPresent(e -> blame(part, from, middle, e));
        failureOf(part, middle, to).ifPresent(e -> blame(part, middle, to, e));
    }

    private Optional<CdcException> failureOf(Part part, int from, int to) {
        connection.reset();
        try (Stage trial = part.mapping().newStage(connection)) {
            add(trial, part, from, to);
            return Optional.empty();
        } catch (CdcException e) {
            return Optional.of(e);
        }
    }

    private Part partOf(long order) {
        return parts.stream()
                .filter(part -> order < part.first() + part.images().size())
                .findFirst()
                .orElseThrow();
    }

    private CdcException badRow(Misfit misfit) {
        Part part = partOf(misfit.order());
        BatchImages images = part.images();
        int image = (int) (misfit.order() - part.first());
        String cause = misfit.cause(images.describe(image), table);
        List<String> inputs = part.mapping().inputsOf(misfit.column().id());
        if (misfit.sample() == null && images.has(image, inputs, ColumnVector.State.ABSENT)) {
            cause +=
                    " The source logs only the key of a deleted row, unless its table has REPLICA IDENTITY FULL, or on MongoDB changeStreamPreAndPostImages.";
        } else if (misfit.sample() == null && images.has(image, inputs, ColumnVector.State.UNREPRESENTABLE)) {
            cause += " The source holds a value that Doris has none for, such as a zero date, which arrives as NULL.";
        }
        return new CdcException(ErrorCode.BAD_ROW, cause, misfit.remedy(table) + ", then resume the job.");
    }
}
