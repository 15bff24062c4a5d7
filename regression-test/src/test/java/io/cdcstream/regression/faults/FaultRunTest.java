package io.cdcstream.regression.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.regression.Build;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(1200)
class FaultRunTest {
    /** Just enough faults for each kind to come once in each phase. */
    @Test
    void targetsAreExactAfterEachKindOfFault() throws Exception {
        Score score = run("--source mysql --faults 12 --ddl off");

        assertThat(score.count(Mishap.KILL, true)).as("kills during a copy").isPositive();
        assertThat(score.count(Mishap.KILL, false)).as("kills after it").isPositive();
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "--source postgres --faults 12",
                "--source mysql --target doris-stand-in --faults 14",
                "--source postgres --target doris-stand-in --faults 14"
            })
    void aDatabaseIsExactAfterFaultsAmidRandomDdl(String arguments) throws Exception {
        assertThat(run(arguments).schemaChanges()).isGreaterThan(Remodelling.Kind.values().length);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "--source mysql --sabotage position-first, lacks|add up to",
        "--source postgres --target doris-stand-in --sabotage rows-first, surplus|twice"
    })
    void aWrongOrderOfRowsAndPositionIsCaught(String arguments, String finding) {
        assertThatThrownBy(() -> run(arguments + " --faults 96 --ddl off"))
                .isInstanceOf(Finding.class)
                .hasMessageFindingMatch(finding);
    }

    @Test
    void wrongUsageNamesTheOption() {
        assertThatThrownBy(() -> run("--source oracle")).hasMessageContaining("--source cannot be 'oracle'");
        assertThatThrownBy(() -> run("--source mysql --fault 3")).hasMessageContaining("--fault is not an option");
        assertThatThrownBy(() -> run("--source mysql --faults many")).hasMessageContaining("--faults takes");
    }

    private static Score run(String arguments) throws Exception {
        return FaultRun.run(Build.CHECKOUT, Options.parse(List.of(arguments.split(" "))), System.out);
    }
}
