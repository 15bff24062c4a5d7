package io.cdcstream.source.postgres;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Entry.TableLost.How;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says how a table was lost. */
final class Losses {
    /**
     * Renaming a table writes its row type's catalog row again. So does giving it another owner, which that
     * transaction records elsewhere too.
     */
    private static final String RENAMED_INTO_PLACE = """
            SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_type y ON y.oid = reltype
            JOIN pg_attribute born ON attrelid = c.oid AND attnum = -1
            WHERE nspname::text = ? AND relname::text = ? AND relkind IN ('r', 'p')
                AND NOT (y.xmin = born.xmin AND y.cmin = born.cmin)
                AND NOT EXISTS (SELECT FROM pg_shdepend d
                    WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
                        AND classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'o'
                        AND d.xmin = y.xmin AND NOT (d.xmin = born.xmin AND d.cmin = born.cmin))""";

    private Losses() {}

    static Entry.TableLost changed(TableId table, String cause) {
        return of(table, How.CHANGED, cause, Advice.COPY_AGAIN);
    }

    static Entry.TableLost of(TableId table, How how, String cause, String fix) {
        return new Entry.TableLost(table, how, new CdcException(ErrorCode.UNSUPPORTED_CHANGE, cause, fix));
    }

    /**
     * Empty if the table still has its name. A swap may have dropped the old table before we look, so it is told from
     * the table that has the name now.
     *
     * @param now null if the table was dropped
     */
    static Optional<Entry.TableLost> ofName(Connections pool, TableId table, @Nullable TableFacts now) {
        if (now != null) {
            return now.id().equals(table)
                    ? Optional.empty()
                    : Optional.of(of(
                            table,
                            How.RENAMED,
                            "%s was renamed to %s.".formatted(table, now.id()),
                            "Rename it back and resume the job. Or: " + Advice.COPY_AGAIN));
        }
        boolean swapped = !pool.query(RENAMED_INTO_PLACE, row -> table, table.namespace(), table.name())
                .isEmpty();
        return Optional.of(
                swapped
                        ? of(
                                table,
                                How.RENAMED,
                                "%s was dropped, and another table was given its name.".formatted(table),
                                Advice.COPY_AGAIN)
                        : of(
                                table,
                                How.DROPPED,
                                "%s was dropped. Any table that has its name now is another one.".formatted(table),
                                Advice.COPY_AGAIN));
    }
}
