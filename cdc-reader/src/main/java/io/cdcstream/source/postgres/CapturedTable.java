package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table along the log: its shape at the reader's position, and the decoders for that shape. */
final class CapturedTable {
    /** Outlasts the checkpoint's own mark, since a new connection may read the log again from before the position. */
    private static final String JOINED_AT = "joinedAt";

    private record Sighting(Relation shape, Lsn by) {}

    private final Connections pool;
    private final ZoneId zone;
    private final Predicate<String> usedColumns;
    private final Lsn joinedAt;
    private TableSchema schema;
    private ValueDecoder[] decoders = new ValueDecoder[0];
    private boolean[] inKey = new boolean[0];
    private @Nullable Relation announced;

    /** Other columns that the catalog showed before the log reached {@code by}, with no announcement since. */
    private @Nullable Sighting sighting;

    private boolean identityHoldsKey = true;
    private @Nullable KeySql key;

    CapturedTable(TableSchema schema, Connections pool, ZoneId zone, Predicate<String> usedColumns) {
        this.pool = pool;
        this.zone = zone;
        this.usedColumns = usedColumns;
        this.schema = schema;
        this.joinedAt = new Lsn(Long.parseLong(schema.attributes().getOrDefault(JOINED_AT, "0")));
        adopt(schema);
    }

    static TableSchema joinedAt(TableSchema table, Lsn point) {
        return Catalog.withAttribute(table, JOINED_AT, Long.toString(point.value()));
    }

    /** Whether a transaction whose commit begins at the point is to be read for this table. */
    boolean hasJoined(Lsn point) {
        return point.reaches(joinedAt);
    }

    TableSchema schema() {
        return schema;
    }

    void announce(Relation relation) {
        announced = relation;
        sighting = null;
    }

    /**
     * The log announces DDL only with the table's next row change, which may never come. So columns that the catalog
     * shows are adopted once the log has passed that moment in silence. Says whether the schema changed.
     */
    boolean catchUpWithCatalog(Lsn position, Supplier<Lsn> logEnd) {
        Sighting earlier = sighting;
        if (earlier == null) {
            Relation shape = pool.call(this::shapeInCatalog);
            sighting = hasColumnsOf(shape) ? null : new Sighting(shape, logEnd.get());
            return false;
        }
        if (!position.reaches(earlier.by())) {
            return false;
        }
        announce(earlier.shape());
        return catchUp(null);
    }

    /**
     * Puts the watch's warnings and rewritten columns into the schema, and says whether that changed it. Other columns
     * that have been sighted go first, since they tell better what happened.
     */
    boolean adoptFindings(WatchState found) {
        if (sighting != null) {
            return false;
        }
        List<SourceColumn> columns = schema.columns().stream()
                .map(column -> withRewrite(column, found.rewrites().get(column.name())))
                .toList();
        TableSchema next = new TableSchema(
                schema.id(), schema.version(), columns, schema.key(), schema.logsWholeOldRow(), schema.attributes());
        for (Map.Entry<String, String> warning : found.warnings().entrySet()) {
            next = next.withWarning(warning.getKey(), warning.getValue());
        }
        if (next.equals(schema)) {
            return false;
        }
        adopt(next.withVersion(schema.version() + 1));
        return true;
    }

    private static SourceColumn withRewrite(SourceColumn column, WatchState.@Nullable Rewrite rewrite) {
        if (rewrite == null) {
            return column;
        }
        Map<String, String> attributes = new HashMap<>(column.attributes());
        attributes.put(SourceColumn.REWRITES, Integer.toString(rewrite.count()));
        attributes.put(SourceColumn.REWRITE_CAUSE, rewrite.cause());
        return new SourceColumn(column.name(), column.type(), column.nullable(), column.sourceType(), attributes);
    }

    /**
     * Applies what was announced, ahead of a row change, and says whether the schema changed. The answer depends on the
     * shapes alone and not on when the server repeats them, so a replay changes schemas at the same places.
     *
     * @param partition the one that the change is in, if it was announced too
     */
    boolean catchUp(@Nullable Relation partition) {
        Relation relation = announced;
        if (relation == null) {
            return false;
        }
        announced = null;
        boolean sameColumns = hasColumnsOf(relation);
        List<SourceColumn> columns =
                sameColumns ? schema.columns() : pool.call(connection -> columnsOf(relation, connection));
        List<Integer> newKey = sameColumns ? schema.key() : keyIn(columns);
        Set<String> identity = (partition == null ? relation : partition)
                .fields().stream()
                        .filter(Relation.Field::inIdentity)
                        .map(Relation.Field::name)
                        .collect(Collectors.toSet());
        boolean holdsKey =
                newKey.stream().allMatch(i -> identity.contains(columns.get(i).name()));
        boolean whole = relation.fullIdentity();
        if (Catalog.isPartitioned(schema)) {
            // Each partition logs by its own identity, and later changes do not say which one they are in.
            whole &= schema.logsWholeOldRow() && (partition == null || partition.fullIdentity());
            holdsKey &= identityHoldsKey;
        }
        identityHoldsKey = holdsKey;
        if (sameColumns && whole == schema.logsWholeOldRow()) {
            return false;
        }
        adopt(new TableSchema(schema.id(), schema.version() + 1, columns, newKey, whole, schema.attributes()));
        return true;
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
            if ((inKey[i] && !(identityHoldsKey && row.hasValue(i))) || (whole && !logged)) {
                throw new CdcException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "The log does not say which row of %s changed: its replica identity or primary key was altered."
                                .formatted(schema.id()),
                        "Give it REPLICA IDENTITY DEFAULT or FULL. Then: " + Advice.COPY_AGAIN);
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
        Iterator<@Nullable String> current =
                pool.call(connection -> readLeftOut(row, connection)).iterator();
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
        return IntStream.range(0, decoders.length)
                .filter(i -> isMissed(row, i))
                .mapToObj(i -> schema.columns().get(i).name());
    }

    private boolean isMissed(Tuple row, int column) {
        return row.isLeftOut(column)
                && usedColumns.test(schema.columns().get(column).name());
    }

    private List<@Nullable String> readLeftOut(Tuple row, Connection connection) throws SQLException {
        if (key == null) {
            key = new KeySql(connection, schema);
        }
        try {
            return key.firstRow(
                    connection,
                    "SELECT %s FROM %s WHERE %s"
                            .formatted(
                                    leftOutColumns(row).map(Sql::outputText).collect(joining(", ")),
                                    Catalog.rowsOf(schema),
                                    key.equalTo(
                                            schema.key().stream().map(row::text).toList())));
        } catch (SQLException e) {
            if (!Connector.hasState(e, Connector.UNDEFINED_TABLE, Connector.UNDEFINED_COLUMN)) {
                throw e;
            }
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "An update of %s left out a large value, which can no longer be read: %s"
                            .formatted(schema.id(), Connector.words(e)),
                    "If it was renamed, rename it back and resume the job. Otherwise: " + Advice.COPY_AGAIN,
                    e);
        }
    }

    private boolean hasColumnsOf(Relation relation) {
        return relation.fields().size() == schema.columns().size()
                && IntStream.range(0, relation.fields().size())
                        .allMatch(i -> matches(
                                schema.columns().get(i), relation.fields().get(i)));
    }

    /** Whether a new generated column is logged is left for the log to say. */
    private Relation shapeInCatalog(Connection connection) throws SQLException {
        long oid = Catalog.oid(schema);
        return new Relation(
                oid,
                schema.id(),
                schema.logsWholeOldRow(),
                Catalog.attributes(connection, oid).stream()
                        .filter(column -> column.generated().isEmpty() || schema.indexOf(column.name()) >= 0)
                        .map(column -> new Relation.Field(true, column.name(), column.typeId(), column.modifier()))
                        .toList());
    }

    private void adopt(TableSchema to) {
        schema = to;
        key = null;
        decoders = to.columns().stream()
                .map(column -> ColumnTypes.textDecoder(column, zone))
                .toArray(ValueDecoder[]::new);
        inKey = new boolean[decoders.length];
        to.key().forEach(column -> inKey[column] = true);
    }

    /** The log gives names and types. Only today's catalog knows the rest, if the column is still there. */
    private List<SourceColumn> columnsOf(Relation relation, Connection connection) throws SQLException {
        List<Catalog.Attribute> declared = Catalog.attributes(connection, relation.oid());
        List<SourceColumn> columns = new ArrayList<>();
        for (Relation.Field field : relation.fields()) {
            int index = schema.indexOf(field.name());
            if (index >= 0 && matches(schema.columns().get(index), field)) {
                columns.add(schema.columns().get(index));
                continue;
            }
            int dimensions = declared.stream()
                    .filter(column -> column.name().equals(field.name()))
                    .mapToInt(Catalog.Attribute::dimensions)
                    .findFirst()
                    .orElse(0);
            columns.add(
                    ColumnTypes.column(connection, field.name(), field.typeId(), field.modifier(), dimensions, true));
        }
        return columns;
    }

    private List<Integer> keyIn(List<SourceColumn> columns) {
        List<String> names = columns.stream().map(SourceColumn::name).toList();
        List<Integer> newKey = new ArrayList<>();
        for (SourceColumn column : schema.keyColumns()) {
            if (!names.contains(column.name())) {
                throw new CdcException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "The key column %s of %s was renamed or dropped.".formatted(column.name(), schema.id()),
                        Advice.COPY_AGAIN);
            }
            newKey.add(names.indexOf(column.name()));
        }
        return newKey;
    }

    private static boolean matches(SourceColumn column, Relation.Field field) {
        return column.name().equals(field.name()) && ColumnTypes.hasType(column, field.typeId(), field.modifier());
    }
}
