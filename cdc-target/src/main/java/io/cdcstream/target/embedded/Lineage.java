package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.util.List;

/**
 * Which table a job has written and what it filled each column from. If the table no longer matches, rows that the job
 * wrote earlier are gone or differ from those that it would write now, and going on would hide that.
 */
record Lineage(long tableId, long truncations, List<Filled> columns) {
    private static final String START_OVER = "Run RESYNC JOB to copy the table again.";

    /** A column that the job fills from these input columns. */
    record Filled(int id, DataType type, List<String> inputs) {}

    Lineage truncated() {
        return new Lineage(tableId, truncations + 1, columns);
    }

    /** Throws unless a job that has written this much may go on under the new mapping. */
    void requireContinuedBy(RowMapping mapping) {
        TableDefinition table = mapping.table();
        if (table.id() != tableId) {
            throw broken(table, "was dropped and created again");
        }
        if (table.truncations() != truncations) {
            throw broken(table, "was truncated");
        }
        List<Filled> now = mapping.lineage().columns();
        for (Filled current : now) {
            String name = table.column(current.id()).name();
            for (Filled earlier : columns) {
                boolean sameColumn = earlier.id() == current.id();
                boolean sameInputs = earlier.inputs().equals(current.inputs());
                boolean abandoned = now.stream().noneMatch(other -> other.id() == earlier.id());
                boolean fresh = columns.stream().noneMatch(other -> other.id() == current.id());
                if (sameColumn ? !sameInputs : sameInputs && abandoned && fresh) {
                    throw broken(table, "had its column '%s' replaced or moved".formatted(name));
                }
                if (sameColumn
                        && !TypeChanges.keepsValues(mapping.sourceType(current.id()), earlier.type(), current.type())) {
                    throw broken(
                            table,
                            "had its column '%s' changed from %s to %s, which hold the source's values differently,"
                                    .formatted(name, earlier.type(), current.type()));
                }
            }
        }
    }

    static CdcException missingTable(TableName table) {
        return new CdcException(
                ErrorCode.UNKNOWN_TABLE,
                "The target table %s was dropped or renamed.".formatted(table),
                "If it was renamed, rename it back and resume the job. If not, create it anew. " + START_OVER);
    }

    static CdcException missingColumn(TableName table, String column) {
        return new CdcException(
                ErrorCode.UNKNOWN_COLUMN,
                "The column '%s' of the target table %s, which the job fills, was dropped or renamed."
                        .formatted(column, table),
                "If it was renamed, rename it back and resume the job. If not, mend the table or the statement. "
                        + START_OVER);
    }

    private static CdcException broken(TableDefinition table, String what) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The target table %s %s after the job began to write it, so it no longer matches the source."
                        .formatted(table.name(), what),
                START_OVER);
    }
}
