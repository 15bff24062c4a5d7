package io.cdcstream.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the comparisons of all targets share. */
public final class Marks {
    private Marks() {}

    /** How the names of a job's tables of marks begin. */
    public static String prefix(long jobId) {
        return "cdc_marks_" + jobId + "_";
    }

    /** Another run, table or key gives another name, so marks that no longer mean the same are never found. */
    public static String name(long jobId, long run, String tableAndKey) {
        UUID digest = UUID.nameUUIDFromBytes(tableAndKey.getBytes(UTF_8));
        return prefix(jobId) + tag(run) + Integer.toHexString(digest.hashCode());
    }

    /** That of the table in which a run's rows are staged, where the target needs one. */
    public static String stagingName(long jobId, long run) {
        return "cdc_check_" + jobId + "_" + Long.toHexString(run);
    }

    /** Whether a scratch table of the job is of one of the runs. */
    public static boolean isOf(String table, long jobId, Collection<Long> runs) {
        return runs.stream()
                .anyMatch(run -> table.startsWith(prefix(jobId) + tag(run)) || table.equals(stagingName(jobId, run)));
    }

    private static String tag(long run) {
        return Long.toHexString(run) + "_";
    }

    /** A failure that passes, since a RESYNC that finds no marks starts over. */
    public static CdcException lost(TableName table) {
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "%s was replaced or had its key changed while it was being compared, or the scratch table was emptied."
                        .formatted(table),
                "");
    }

    /** A key for a message, such as {@code (tenant=7, id=abc)}. */
    public static String describe(List<String> columns, List<? extends @Nullable String> values) {
        StringJoiner text = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < columns.size(); i++) {
            text.add(columns.get(i) + "=" + Objects.toString(values.get(i), "NULL"));
        }
        return text.toString();
    }
}
