package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.Operation;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns one batch into letters, in the source's order. */
final class Composer {
    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .rootValueSeparator((String) null)
            .build();

    private final Settings settings;
    private final Format format;
    private final Function<TableSchema, Subject> subjects;
    private final Rejects rejects;
    private final Body body;
    private final JsonGenerator json;
    private final Outbox.Writer outbox;
    private final long readMillis = System.currentTimeMillis();
    private long position;

    /** Counts all that is written to it, and keeps it only while it is within the limit. */
    private static final class Body extends ByteArrayOutputStream {
        final int limit;
        long length;

        Body(int limit) {
            this.limit = limit;
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int size) {
            length += size;
            if (length <= limit) {
                super.write(bytes, offset, size);
            }
        }

        @Override
        public synchronized void reset() {
            super.reset();
            length = 0;
        }
    }

    /** A table's logged changes that are yet to be written. */
    private static final class Cursor {
        final TableChanges changes;
        final Subject subject;
        int next;

        Cursor(TableChanges changes, Subject subject) {
            this.changes = changes;
            this.subject = subject;
        }
    }

    /**
     * Where letters go.
     *
     * @param first the position of the first
     * @param limit the longest body
     */
    record Into(Outbox.Writer outbox, long first, int limit) {}

    Composer(Settings settings, Format format, Function<TableSchema, Subject> subjects, Rejects rejects, Into into)
            throws IOException {
        this.settings = settings;
        this.format = format;
        this.subjects = subjects;
        this.rejects = rejects;
        this.body = new Body(into.limit());
        this.json = JSON.createGenerator(body);
        this.outbox = into.outbox();
        this.position = into.first();
    }

    /** Gives the last letter's position, which is below the first if there is none. */
    long compose(Batch batch) throws IOException {
        Queue<Cursor> logged =
                new PriorityQueue<>(Comparator.comparingInt(cursor -> cursor.changes.sequence(cursor.next)));
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes && changes.size() > 0) {
                Subject subject = subjects.apply(changes.schema());
                if (changes.isSnapshot()) {
                    for (int row = 0; row < changes.size(); row++) {
                        change(subject, changes, row);
                    }
                } else {
                    logged.add(new Cursor(changes, subject));
                }
            } else if (entry instanceof Entry.Truncate truncate) {
                Subject subject = subjects.apply(
                        batch.checkpoint().table(truncate.table()).orElseThrow().schema());
                format.truncation(json, new Format.Heading(subject, position, readMillis, null));
                postToTable(subject);
            } else if (entry instanceof Entry.SchemaChange change
                    && settings.schemaChanges()
                    && !change.from().columns().equals(change.to().columns())) {
                Subject subject = subjects.apply(change.to());
                format.schemaChange(json, new Format.Heading(subject, position, readMillis, null), change.statement());
                postToTable(subject);
            }
        }
        for (Cursor cursor = logged.poll(); cursor != null; cursor = logged.poll()) {
            change(cursor.subject, cursor.changes, cursor.next++);
            if (cursor.next < cursor.changes.size()) {
                logged.add(cursor);
            }
        }
        return position - 1;
    }

    private void change(Subject subject, TableChanges changes, int change) throws IOException {
        Operation operation = changes.operation(change);
        Format.Image before =
                operation.hasOldImage() ? new Format.Image(changes.oldRows(), changes.oldRow(change)) : null;
        Format.Image after =
                operation.hasNewImage() ? new Format.Image(changes.newRows(), changes.newRow(change)) : null;
        Instant committed = changes.commitTime(change);
        Format.Heading heading = new Format.Heading(
                subject,
                position,
                committed == null ? readMillis : committed.toEpochMilli(),
                changes.positionBefore(change));
        if (changes.changesKey(change)) {
            // The two keys may have different queues, and each must see its own end or beginning.
            row(heading, Operation.DELETE, before, null);
            row(
                    new Format.Heading(subject, position, heading.millis(), heading.place()),
                    Operation.INSERT,
                    null,
                    after);
        } else {
            boolean onlyKey = operation == Operation.UPDATE && isOnlyKey(subject, requireNonNull(before));
            row(heading, operation, onlyKey ? null : before, after);
        }
    }

    private static boolean isOnlyKey(Subject subject, Format.Image image) {
        return subject.fields().stream().anyMatch(image::lacks)
                && subject.fields().stream()
                        .allMatch(field ->
                                image.lacks(field) || subject.schema().key().contains(field.index()));
    }

    private void row(
            Format.Heading heading, Operation operation, Format.@Nullable Image before, Format.@Nullable Image after)
            throws IOException {
        Subject subject = heading.subject();
        Format.Image keyed = requireNonNull(after == null ? before : after);
        String key = subject.keyOf(keyed.rows(), keyed.row());
        format.row(json, heading, operation, before, after);
        post(
                subject,
                key,
                subject.spreadOf(settings.ordersTables() ? "" : key),
                () -> RowKey.describe(
                        keyed.rows(), keyed.row(), subject.schema().key()));
    }

    /** It comes after the table's earlier changes and before its later ones, in whichever queue those are. */
    private void postToTable(Subject subject) throws IOException {
        post(subject, "", settings.ordersTables() ? subject.spreadOf("") : Letter.EVERY_QUEUE, () -> "(a statement)");
    }

    private void post(Subject subject, String key, int spread, Supplier<String> describedKey) throws IOException {
        json.flush();
        if (body.length <= body.limit) {
            outbox.add(new Letter(position++, spread, subject.tag(), key, body.toByteArray()));
        } else {
            rejects.drop(
                    subject.schema().id(),
                    describedKey,
                    () -> new CdcException(
                            ErrorCode.BAD_ROW,
                            "The message for the row %s of %s has %d bytes, and RocketMQ takes %d."
                                    .formatted(
                                            describedKey.get(), subject.schema().id(), body.length, body.limit),
                            "Raise the brokers' maxMessageSize (and max_message_bytes, if the job has it), leave the large column out"
                                    + " with exclude_columns, or let the property load.max_filter_ratio drop such rows."));
        }
        body.reset();
    }
}
