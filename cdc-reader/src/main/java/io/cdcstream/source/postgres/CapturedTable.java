package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.source.jdbc.Connections;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table along the log: its shape at the reader's position, and the decoders for that shape. */
final class CapturedTable {
    /** Outlasts the checkpoint's own mark, since a new connection may read the log again from before the position. */
    private static final String JOINED_AT = "joinedAt";

    private final Connections pool;
    private final CatalogFacts catalog;
    private final ZoneId zone;
    private final Predicate<String> usedColumns;
    private final Lsn joinedAt;

    private TableSchema schema;
    private ColumnDecoder[] decoders = new ColumnDecoder[0];
    private boolean[] inKey = new boolean[0];
    private int[] notNull = new int[0];
    private @Nullable LeftOutValues leftOut;

    private @Nullable Relation announced;
    private long announcements;
    private boolean identityHoldsKey = true;

    CapturedTable(
            TableSchema schema, Connections pool, CatalogFacts catalog, ZoneId zone, Predicate<String> usedColumns) {
        this.pool = pool;
        this.catalog = catalog;
        this.zone = zone;
        this.usedColumns = usedColumns;
        this.schema = schema;
        this.joinedAt = new Lsn(Long.parseLong(schema.attributes().getOrDefault(JOINED_AT, "0")));
        adopt(schema);
    }

    static TableSchema joinedAt(TableSchema table, Lsn point) {
        return table.withAttribute(JOINED_AT, Long.toString(point.value()));
    }

    Lsn joinedAt() {
        return joinedAt;
    }

    /** Whether a transaction whose commit begins at the point is to be read for this table. */
    boolean hasJoined(Lsn point) {
        return point.reaches(joinedAt);
    }

    TableSchema schema() {
        return schema;
    }

    TableId id() {
        return schema.id();
    }

    void announce(Relation relation) {
        announced = relation;
        announcements++;
    }

    /** What the log has said of the table since its last row change. */
    @Nullable
    Relation announced() {
        return announced;
    }

    long announcements() {
        return announcements;
    }

    /** Takes the schema as the next version, and says whether it is another. */
    boolean changeTo(TableSchema next) {
        if (next.equals(schema)) {
            return false;
        }
        adopt(next.withVersion(schema.version() + 1));
        return true;
    }

    /**
     * Applies what was announced, ahead of a row change, and says whether the schema changed. The answer depends on the
     * shapes alone and not on when the server repeats them, so a replay changes schemas at the same places.
     *
     * @param shape with the announced columns
     * @param partition the one that the change is in, if it was announced too
     */
    boolean catchUp(TableSchema shape, @Nullable Relation partition) {
        Relation relation = requireNonNull(announced);
        announced = null;

        Set<String> identity = (partition == null ? relation : partition)
                .fields().stream()
                        .filter(Relation.Field::inIdentity)
                        .map(Relation.Field::name)
                        .collect(toSet());
        boolean holdsKey = shape.keyColumns().stream().allMatch(column -> identity.contains(column.name()));
        boolean whole = relation.fullIdentity();
        if (Catalog.isPartitioned(schema)) {
            // Each partition logs by its own identity, and later changes do not say which one they are in.
            whole &= schema.logsWholeOldRow() && (partition == null || partition.fullIdentity());
            holdsKey &= identityHoldsKey;
        }
        identityHoldsKey = holdsKey && (whole || !shape.key().isEmpty());
        return changeTo(
                new TableSchema(shape.id(), shape.version(), shape.columns(), shape.key(), whole, shape.attributes()));
    }

    /** The log does not report DROP NOT NULL, but a NULL shows it. Says whether the schema changed. */
    boolean admitNulls(Tuple row) {
        for (int column : notNull) {
            if (row.isNull(column)) {
                return changeTo(withColumns(IntStream.range(0, decoders.length)
                        .mapToObj(i -> row.isNull(i)
                                ? nullable(schema.columns().get(i))
                                : schema.columns().get(i))
                        .toList()));
            }
        }
        return false;
    }

    void appendNew(Tuple row, Rows into) {
        for (int i = 0; i < decoders.length; i++) {
            row.append(i, decoders[i], into.vector(i));
        }
    }

    /** @param logged false if the row is the new image of an update that kept its key */
    void appendOld(Tuple row, boolean logged, Rows into) {
        boolean whole = schema.logsWholeOldRow();
        for (int i = 0; i < decoders.length; i++) {
            if (!identityHoldsKey || (inKey[i] && !row.hasValue(i)) || (whole && !logged)) {
                throw new Unreadable(
                        "The log does not say which row of %s changed: its replica identity or key was altered."
                                .formatted(schema.id()),
                        "Give it a replica identity that holds its key, or FULL. Then: " + Advice.COPY_AGAIN);
            }
            if (whole || inKey[i]) {
                row.append(i, decoders[i], into.vector(i));
            } else {
                into.vector(i).appendAbsent();
            }
        }
    }

    /**
     * Appends a new image, with the values that it leaves out read from the table as it is now. They stay absent if the
     * row has left its key since, because a later change then says where it went.
     */
    void appendCompleted(Tuple row, Rows into) {
        if (leftOut == null) {
            leftOut = new LeftOutValues(pool, catalog, schema);
        }
        Iterator<@Nullable String> current =
                leftOut.read(row, missed(row).boxed().toList()).iterator();
        for (int i = 0; i < decoders.length; i++) {
            if (!isMissed(row, i) || !current.hasNext()) {
                row.append(i, decoders[i], into.vector(i));
                continue;
            }
            String text = current.next();
            if (text == null) {
                into.vector(i).appendNull();
            } else {
                byte[] bytes = text.getBytes(UTF_8);
                decoders[i].decode(bytes, 0, bytes.length, into.vector(i));
            }
        }
    }

    /** Only those that are used. */
    Stream<String> leftOutColumns(Tuple row) {
        return missed(row).mapToObj(i -> schema.columns().get(i).name());
    }

    private IntStream missed(Tuple row) {
        return IntStream.range(0, decoders.length).filter(i -> isMissed(row, i));
    }

    private boolean isMissed(Tuple row, int column) {
        return row.isLeftOut(column)
                && usedColumns.test(schema.columns().get(column).name());
    }

    private TableSchema withColumns(List<SourceColumn> columns) {
        return new TableSchema(
                schema.id(), schema.version(), columns, schema.key(), schema.logsWholeOldRow(), schema.attributes());
    }

    private static SourceColumn nullable(SourceColumn column) {
        return new SourceColumn(column.name(), column.type(), true, column.sourceType(), column.attributes());
    }

    private void adopt(TableSchema to) {
        schema = to;
        leftOut = null;
        decoders = to.columns().stream()
                .map(column -> ColumnTypes.textDecoder(column, zone))
                .toArray(ColumnDecoder[]::new);
        inKey = new boolean[decoders.length];
        to.key().forEach(column -> inKey[column] = true);
        notNull = IntStream.range(0, decoders.length)
                .filter(i -> !to.columns().get(i).nullable())
                .toArray();
    }
}
