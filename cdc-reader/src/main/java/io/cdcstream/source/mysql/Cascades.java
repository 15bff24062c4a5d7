package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import java.util.ArrayList;
import java.util.List;

/** Foreign keys with CASCADE or SET NULL. InnoDB changes their rows on its own, so the binlog never hears of them. */
final class Cascades {
    private Cascades() {}

    /** A warning for each that a CREATE TABLE or ALTER TABLE declares. From 9.6 on, MySQL logs their rows. */
    static List<Problem> declaredIn(LoggedStatement statement, TableId table, MySqlServer server) {
        List<Problem> warnings = new ArrayList<>();
        Words words = new Words(statement);
        String name = "";
        while (!words.atEnd()) {
            if (words.accept("CONSTRAINT")) {
                name = words.at("FOREIGN") ? "" : " " + words.next();
            } else if (words.accept("REFERENCES")) {
                String parent = words.table().name();
                if (cascades(words)) {
                    warnings.add(
                            new Problem(
                                    "The foreign key%s changes rows of %s when %s changes, and MySQL does not log those rows."
                                            .formatted(name, table, parent),
                                    "Have the application change them itself, before the parent row. VERIFY JOB tells whether the target differs."));
                }
                name = "";
            } else {
                words.next();
            }
        }
        return warnings.isEmpty() || "OFF".equals(server.variables().get("innodb_native_foreign_keys"))
                ? List.of()
                : warnings;
    }

    private static boolean cascades(Words words) {
        while (!words.atItemEnd() && !words.at("CASCADE", "SET")) {
            words.skipTerm();
        }
        return !words.atItemEnd();
    }
}
