package io.cdcstream.job.write;

import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.job.state.Warning;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the values that do not arrive as the source holds them. */
public final class ValueWarnings {
    private ValueWarnings() {}

    public static List<Warning> of(TableChanges changes, InsertPlan plan) {
        List<Warning> warnings = new ArrayList<>();
        warnOfUnrepresentable(changes, plan, warnings);
        warnOfAmbiguousKeys(changes, warnings);
        return warnings;
    }

    private static void warnOfUnrepresentable(TableChanges changes, InsertPlan plan, List<Warning> warnings) {
        for (Column column : plan.input().sourceColumns()) {
            ColumnVector vector = changes.newRows().vector(changes.schema().indexOf(column.name()));
            long count = 0;
            for (int row = 0; row < vector.size(); row++) {
                count += vector.state(row) == ColumnVector.State.UNREPRESENTABLE ? 1 : 0;
            }
            if (count > 0) {
                warnings.add(Warning.raise(
                        Warning.Kind.UNREPRESENTABLE, changes.table().toString(), column.name(), count, List.of()));
            }
        }
    }

    private static void warnOfAmbiguousKeys(TableChanges changes, List<Warning> warnings) {
        Rows rows = changes.newRows();
        List<Integer> key = changes.schema().key();
        for (int column : key) {
            int[] ambiguous = IntStream.range(0, rows.size())
                    .filter(rows.vector(column)::isAmbiguous)
                    .toArray();
            if (ambiguous.length > 0) {
                warnings.add(Warning.raise(
                        Warning.Kind.AMBIGUOUS_KEY,
                        changes.table().toString(),
                        rows.columns().get(column).name(),
                        ambiguous.length,
                        IntStream.of(ambiguous)
                                .limit(Warning.MOST_KEYS)
                                .mapToObj(row -> RowKey.describe(rows, row, key))
                                .toList()));
            }
        }
    }
}
