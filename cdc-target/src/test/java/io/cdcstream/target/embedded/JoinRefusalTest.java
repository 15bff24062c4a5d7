package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.data.Column;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoinRefusalTest {
    @Test
    void jobWithAJoinIsSentToDoris(@TempDir Path folder) {
        List<Column> columns = Changes.SCHEMA.newRows().columns();
        InsertPlan plan = new InsertPlan(
                Changes.SCHEMA.id(),
                new ResultSchema(columns, false, false, ZoneOffset.UTC),
                new TargetTable(new TableName("db", "t"), TargetTable.Model.DUPLICATE, columns, List.of(), Set.of()),
                List.of(),
                null,
                false,
                new InsertPlan.Joins("s", "JOIN `db`.`d` `d` USING (`id`)"));
        try (EmbeddedDatabase database = EmbeddedDatabase.open(folder, 128 << 20)) {
            assertThatThrownBy(() -> database.check(plan)).hasMessageContainingAll("cannot use a join", "--doris");
        }
    }
}
