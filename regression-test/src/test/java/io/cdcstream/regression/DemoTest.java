package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.TestDatabases;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void examplesComeOutEqualAndShowNoPassword() throws Exception {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (ServerProcess server = new ServerProcess(Build.launcher())) {
            Demo demo =
                    new Demo(Build.launcher(), Path.of("../examples"), server, new PrintStream(output, true, UTF_8));
            assertThat(demo.run()).as(() -> output.toString(UTF_8)).isTrue();
        }
        assertThat(output.toString(UTF_8))
                .containsPattern("\\| +3 \\| Edsger W. \\| 72 +\\|")
                .containsPattern("db1.with_deletes +3 rows")
                .containsPattern("db1.source_table +3 rows")
                .containsPattern("mysql_cdc_job +\\| RUNNING \\| may_differ")
                .containsPattern("database_job +\\| RUNNING \\| ok")
                .doesNotContain(TestDatabases.mysql().password());
    }
}
