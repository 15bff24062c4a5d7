package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TokenCursor;
import org.junit.jupiter.api.Test;

class InsertAmendmentTest {
    private static final String INSERT = "INSERT INTO t SELECT * FROM cdc_stream('password_env' = 'CDC_SECRET_A')";

    /** The job's INSERT once it was given back as SHOW CREATE JOB prints it. */
    private static String givenBack(String sql) {
        return InsertAmendment.merge(parse(sql), parse(Masking.statement(sql)), new Report())
                .sql();
    }

    private static InsertStatement parse(String sql) {
        return InsertStatement.parse(TokenCursor.of(sql));
    }

    @Test
    void aMaskedVariableMeansTheStoredOne() {
        assertThat(givenBack(INSERT)).isEqualTo(INSERT);
    }

    @Test
    void aMaskDoesNotBecomeAValueOfTheSelect() {
        assertThatThrownBy(() -> givenBack(INSERT + " WHERE secret_level = 'low'"))
                .hasMessageContaining("The SELECT holds *XXX");
    }
}
