package io.cdcstream.source.mysql;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.reader.TestReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a keyed target would hold after some batches, as the lines that a snapshot gives. */
final class KeyedCopy {
    private KeyedCopy() {}

    static List<String> of(List<Batch> batches) {
        Map<RowKey, String> rows = new HashMap<>();
        batches.stream().flatMap(batch -> batch.entries().stream()).forEach(entry -> {
            if (entry instanceof TableChanges changes) {
                apply(changes, rows);
            } else if (entry instanceof Entry.Truncate) {
                rows.clear();
            }
        });
        return List.copyOf(rows.values());
    }

    private static void apply(TableChanges changes, Map<RowKey, String> rows) {
        List<Integer> key = changes.schema().key();
        for (int i = 0; i < changes.size(); i++) {
            if (changes.operation(i).hasOldImage()) {
                rows.remove(RowKey.of(changes.oldRows(), changes.oldRow(i), key));
            }
            if (changes.operation(i).hasNewImage()) {
                rows.put(
                        RowKey.of(changes.newRows(), changes.newRow(i), key),
                        "r " + TestReader.text(changes.newRows(), changes.newRow(i)));
            }
        }
    }
}
