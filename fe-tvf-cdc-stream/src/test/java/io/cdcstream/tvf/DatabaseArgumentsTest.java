package io.cdcstream.tvf;

import static io.cdcstream.tvf.Calls.fromMysql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableId;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseArgumentsTest {
    private static final List<TableId> TABLES = Stream.of(
                    "orders", "orders_1", "orders_tmp", "Users", "_orders_gho", "_orders_20260101_del", "__orders_new")
            .map(name -> new TableId("shop", name))
            .toList();

    @Test
    void theDefaultsAreDorisesExceptThatNothingIsRepeated() {
        Report report = new Report();
        DatabaseArguments arguments = DatabaseArguments.parse(fromMysql("offset"), report);
        assertThat(arguments.offset()).isEqualTo(StartOffset.Keyword.LATEST);
        assertThat(arguments.snapshot().backfill()).isTrue();
        assertThat(arguments.behavior()).isEqualTo(SchemaChangeBehavior.EVOLVE);
        assertThat(arguments.onTruncate()).isEqualTo(OnTruncate.APPLY);
        assertThat(report.warnings()).singleElement().asString().contains("are not copied");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            offset=initial | offset=initial | orders orders_1 orders_tmp Users
            include_tables=* | exclude_tables=*_* | orders Users
            include_tables=orders_* | exclude_tables=*tmp | orders_1
            include_tables=orders,Users | exclude_tables=orders | orders Users
            include_tables=*orders*o, _orders_gho | offset=initial | _orders_gho
            include_tables= `orders` ，'Users' ,, | offset=initial | orders Users
            include_tables=shop.o*s*1,s*.Users | offset=initial | orders_1 Users
            include_tables=s*,orders | database=sh* | orders
            """)
    void namesAndPatternsSelectTables(String one, String other, String expected) {
        assertThat(parse(one, other).tables().choose(TABLES, new Report()))
                .extracting(TableId::name)
                .containsExactly(expected.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            include_tables=orders,users | for 'users' in include_tables. Did you mean 'Users'?
            include_tables=orders_% | Only * is a wildcard
            include_tables=x* | Can not found match table in database shop
            exclude_tables=users | matches a table only in another letter case
            table.users.exclude_columns=a | matches a table only in another letter case
            include_tables= , | Invalid value for key 'include_tables'
            database=, | Invalid value for key 'database'
            table.t.target_table=a,b | Give the name of one table
            """)
    void aSlipIsRefused(String change, String expected) {
        assertThatThrownBy(() -> parse(change).tables().choose(TABLES, new Report()))
                .hasMessageContaining(expected);
    }

    @Test
    void aNameInFullWinsOverAPatternAndOnlyAPatternMerges() {
        TableSelection tables = parse("table.orders_*.target_table=orders", "TABLE.orders_tmp.Target_Table= Tmp")
                .tables();
        assertThat(TABLES.subList(0, 4).stream().map(table -> tables.targetName(table) + " " + tables.merges(table)))
                .containsExactly("orders true", "orders true", "Tmp false", "Users false");
    }

    @Test
    void whatIsShownHasNoSecretAndAltersNothing() {
        FromTo job = (FromTo) JobBody.parse("""
                FROM mysql ("password" = "it's hunter2", "table.passwords.exclude_columns" = "secret")
                TO RocketMQ (topic = t, "secret_key" = 'hunter2')""");
        assertThat(JobBody.parse(job.sql())).isEqualTo(job);
        assertThat(job.toString()).doesNotContain("hunter2").contains("exclude_columns' = 'secret'");
        assertThat(FromToAmendment.merge(job, (FromTo) JobBody.parse(job.toString()), new Report()))
                .isEqualTo(job);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            database=other | The database property cannot be modified in ALTER JOB
            shard_name=eu | The shard_name property cannot be modified in ALTER JOB
            offset=latest | The offset in source properties cannot be modified in ALTER JOB
            jdbc_url=jdbc:mysql://127.0.0.1:3306?serverTimezone=GMT+8 | time zone
            """)
    void whatTheRowsBelongToCannotBeAltered(String change, String expected) {
        Report report = new Report();
        FromToAmendment.checkFixed(parse(), ZoneOffset.UTC, parse(change), report);
        assertThatThrownBy(report::throwIfRefused).hasMessageContaining(expected);
    }

    @Test
    void theReferencePageNamesEveryKeyAndTheDefaultsThatDifferFromTheFunctions() throws IOException {
        String page = Files.readString(Path.of("../docs/databases.md"));
        assertThat(page.substring(page.indexOf("## Keys"), page.indexOf("## Choosing tables")))
                .contains(Parameters.DATABASE_FORM.stream()
                        .map(parameter -> parameter.fallback() == null || Parameters.ALL.contains(parameter)
                                ? "`%s`".formatted(parameter.key())
                                : "| `%s` | `%s` |".formatted(parameter.key(), parameter.fallback()))
                        .toList());
    }

    private static DatabaseArguments parse(String... changes) {
        return DatabaseArguments.parse(fromMysql(changes), new Report());
    }
}
