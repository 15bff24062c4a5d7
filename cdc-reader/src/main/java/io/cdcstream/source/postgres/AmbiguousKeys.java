package io.cdcstream.source.postgres;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.WallClock;
import io.cdcstream.error.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Keys of which two different values can arrive alike, and so become one row of the target. */
final class AmbiguousKeys {
    /** They have several codes for some characters of Unicode. */
    private static final String HAS_TWINS = "SELECT 1 WHERE getdatabaseencoding() IN ('EUC_JP', 'EUC_TW')";

    private static final Set<ValueFormat> MAY_HOLD_TEXT =
            Set.of(ValueFormat.CHARACTERS, ValueFormat.JSONB, ValueFormat.HSTORE, ValueFormat.OTHER);

    private AmbiguousKeys() {}

    static List<Problem> warnings(TableSchema table, boolean twins, ZoneId zone) {
        List<Problem> warnings = new ArrayList<>();
        for (SourceColumn column : table.keyColumns()) {
            String subject = "key column %s of %s".formatted(column.name(), table.id());
            ValueFormat format = ColumnTypes.format(column);
            if (format == ValueFormat.TIMESTAMPTZ && WallClock.repeatsYearly(zone)) {
                warnings.add(new Problem(
                        "The %s arrives as a time in %s, where an hour repeats each year, so two keys can become one."
                                .formatted(subject, zone),
                        "Add timezone=UTC to jdbc_url."));
            } else if (format == ValueFormat.TIMETZ
                    || (format == ValueFormat.BITS && !column.sourceType().matches("bit\\(\\d+\\)"))) {
                warnings.add(new Problem(
                        "Different values of the %s (%s) can arrive as the same text."
                                .formatted(subject, column.sourceType()),
                        "Give the table a key of another type."));
            } else if (twins && MAY_HOLD_TEXT.contains(format)) {
                warnings.add(new Problem(
                        "The database's encoding has two codes for some characters, so different values of the %s can arrive as the same text."
                                .formatted(subject),
                        "Move the table to a UTF8 database, or give it a key that is not text."));
            }
        }
        return warnings;
    }

    /** Whether a value that we send back may be another than the one that we read. */
    static boolean mayChangeInUnicode(Connection connection, SourceColumn column) throws SQLException {
        return MAY_HOLD_TEXT.contains(ColumnTypes.format(column)) && hasTwins(connection);
    }

    static boolean hasTwins(Connection connection) throws SQLException {
        return !Sql.firstRow(connection, HAS_TWINS).isEmpty();
    }
}
