package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.target.doris.DorisConfig;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class DorisOptionsTest {
    @TempDir
    Path directory;

    private static DorisConfig parse(String arguments) {
        ServeCommand serve = new ServeCommand();
        new CommandLine(serve).parseArgs(arguments.split(" "));
        return serve.options.doris.config().orElseThrow();
    }

    @Test
    void fillsInPortsAndSchemes() {
        DorisConfig config = parse("--doris fe_1,[::1]:19030 --doris-backend be");
        assertThat(List.of(config.frontends(), config.http(), config.backends(), config.user()))
                .hasToString(
                        "[[mysql://fe_1:9030, mysql://[::1]:19030], [http://fe_1:8030, http://[::1]:8030], [http://be:8040], root]");
        assertThat(parse("--doris fe --doris-http HTTPS://fe:8050/ --doris-backend be,http://b2:1")
                        .backends())
                .hasToString("[https://be:8040, http://b2:1]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--doris-user me | need --doris",
                "--doris fe:99999 | --doris takes addresses",
                "--doris http://fe:8030 | --doris takes addresses",
                "--doris fe --doris-http http://root:hunter2@fe | --doris-http takes addresses",
                "--doris fe --doris-ca ca.pem | would not be used",
                "--doris fe --doris-tls --doris-ca absent.pem | Cannot read absent.pem",
                "--doris fe --doris-tls --doris-ca pom.xml | holds no certificate"
            })
    void explainsWhatIsWrong(String arguments, String phrase) {
        assertThatThrownBy(() -> parse(arguments)).hasMessageContaining(phrase).hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void folderWithJobsKeepsItsTarget(boolean doris) throws IOException {
        try (DataFolder folder = DataFolder.open(directory)) {
            folder.dedicateTo(!doris);
            folder.dedicateTo(doris);
            Files.createDirectories(directory.resolve("jobs/1"));
            folder.dedicateTo(doris);
            assertThatThrownBy(() -> folder.dedicateTo(!doris))
                    .hasMessageContaining(doris ? "with --doris" : "without --doris");
        }
    }

    @Test
    void checkReportsEachTrial() throws IOException, InterruptedException {
        try (DorisStandIn doris = DorisStandIn.start()) {
            String[] arguments = Stream.concat(Stream.of("check", "--database", "absent"), doris.commandLine().stream())
                    .toArray(String[]::new);
            Cli check = new Cli(directory, Map.of("DORIS_PASSWORD", doris.password()), arguments).exitsWith(1);
            assertThat(check.out())
                    .contains("PASS  SQL port", "FAIL  tables in absent: There is no database", "Some checks failed.");
        }
    }
}
