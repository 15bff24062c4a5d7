package io.cdcstream.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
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
        UUID digest = UUID.nameUUIDFromBytes((run + " " + tableAndKey).getBytes(UTF_8));
        return prefix(jobId) + Long.toHexString(digest.getLeastSignificantBits());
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
