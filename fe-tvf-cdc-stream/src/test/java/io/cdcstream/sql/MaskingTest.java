package io.cdcstream.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskingTest {
    @Test
    void changesNothingButThePassword() {
        assertThat(Masking.statement("f(\"user\" = \"u\",\n ' PassWord '='a''b' , /* c */ passengers = 1)"))
                .isEqualTo("f(\"user\" = \"u\",\n ' PassWord '='*XXX' , /* c */ passengers = 1)");
    }

    @Test
    void keepsTheAddressOfAUrl() {
        assertThat(Masking.url("jdbc:mysql://h:1/d?password=a@b&x=1"))
                .isEqualTo("jdbc:mysql://h:1/d?password=*XXX&x=1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "('password' = 'hunter2')",
                "('password' = hunter2)",
                "('password' 'hunter2')",
                "('password' : 'hunter2')",
                "('password' = 'a'hunter2'b')",
                "('password' = 'a' hunter2 'b')",
                "('password' = 'hunter2)",
                "('password' = “hunter2”)",
                "('password = hunter2')",
                "('password' = /* old: hunter2 */ 'x')",
                "('password' = 'x' -- 'password' = 'hunter2'\n)",
                "('jdbc_url' = 'jdbc:mysql://u:hunter2@h')",
                "('jdbc_url' = 'jdbc:mysql://h?password=a&hunter2')",
                "('jdbc_url' = 'jdbc:mysql://u:a/?hunter2@h')",
                "('jdbc_url' = 'jdbc:mysql://h?user=u&password=hunter2')",
                "('jdbc_url' = 'jdbc:mysql://(host=h,password=hunter2)')",
                "IDENTIFIED BY 'hunter2'"
            })
    void neitherTheStatementNorItsErrorShowsThePassword(String sql) {
        assertThat(Masking.statement(sql)).doesNotContain("hunter2");
        assertThat(String.valueOf(catchThrowable(() -> TokenCursor.of(sql).properties())))
                .doesNotContain("hunter2");
    }
}
