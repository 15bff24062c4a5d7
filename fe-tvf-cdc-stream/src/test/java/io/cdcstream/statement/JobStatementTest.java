package io.cdcstream.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.tvf.InsertStatement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobStatementTest {
    private static JobStatement parse(String sql) {
        return JobStatement.parse(sql).orElseThrow();
    }

    @Test
    void readsCreateJob() {
        var create = (JobStatement.CreateJob)
                parse(
                        "explain create job `my job` properties ('max_interval' = '5') on streaming"
                                + " comment 'why' do insert into internal.db.t select * from cdc_stream('password' = 'hunter2');");
        assertThat(create.explain()).isTrue();
        assertThat(List.of(
                        create.name(),
                        create.comment(),
                        ((InsertStatement) create.body()).database(),
                        ((InsertStatement) create.body()).table()))
                .containsExactly("my job", "why", "db", "t");
        assertThat(create.properties().entries()).containsExactly(Map.entry("max_interval", "5"));
        assertThat(create.toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"j", "`j`", "'j'", "WHERE jobname = 'j'", "where jobName=\"j\""})
    void takesEitherFormOfTheName(String name) {
        assertThat(parse("PAUSE JOB " + name)).isEqualTo(new JobStatement.PauseJob("j"));
        assertThat(parse("RESUME JOB " + name)).isEqualTo(new JobStatement.ResumeJob("j", KeyValues.NONE));
        assertThat(parse("DROP JOB IF EXISTS " + name)).isEqualTo(new JobStatement.DropJob("j", true));
        assertThat(parse("WAIT JOB " + name + " TIMEOUT 7"))
                .isEqualTo(new JobStatement.WaitJob("j", Duration.ofSeconds(7)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM jobs('type'='insert')",
                "DROP TABLE job",
                "EXPLAIN SELECT file FROM t",
                "DESC function_calls",
                "DESC function"
            })
    void leavesOtherStatements(String sql) {
        assertThat(JobStatement.parse(sql)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "ALTER JOB j SET a = 1|PROPERTIES, COMMENT, then INSERT or FROM",
                "VERIFY JOB j KEEP EXTRA|Add REPAIR",
                "RESYNC JOB j WHERE id = 1 OR id = 2|A key range cannot use OR",
                "CREATE JOB j ON STREAMING FROM MYSQL () TO d|Expected DATABASE or ROCKETMQ",
                "CREATE JOB j ON SCHEDULE EVERY 1 DAY DO x|ON SCHEDULE",
                "CREATE JOB IF NOT EXISTS j|no IF NOT EXISTS",
                "CREATE JOB j ON STREAMING INSERT|Expected DO",
                "PAUSE JOB WHERE id = 1|Expected jobname",
                "WAIT JOB j TIMEOUT -1|whole number of seconds",
                "DROP JOB a b|the end of the statement",
                "SHOW JOBS|FROM jobs("
            })
    void refuses(String sql, String message) {
        assertThatThrownBy(() -> parse(sql)).hasMessageContaining(message);
    }
}
