package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
    @TempDir
    Path dir;

    @Test
    void theFileAfterTheHundredthIsRefusedUntilOneIsDropped() throws IOException {
        Path file = Files.writeString(dir.resolve("a.txt"), "abc");
        try (Bench bench = new Bench(dir.resolve("data"), dir.toString())) {
            IntFunction<String> create =
                    n -> "CREATE FILE '%d' PROPERTIES ('url' = '%s', 'catalog' = 'c')".formatted(n, file);
            IntStream.range(0, 100).mapToObj(create).forEach(bench::run);

            assertThatThrownBy(() -> bench.run(create.apply(100)))
                    .hasMessageContaining("100 files, which is the limit");
            bench.run("DROP FILE '0' PROPERTIES ('catalog' = 'c')");
            bench.run(create.apply(100));
        }
    }

    /** The other jobs are copies of a paused one's file, since creating them would take minutes. */
    @Test
    void theJobAfterThe1024thIsRefused() throws IOException {
        try (Bench bench = new Bench(dir).on(Engine.MYSQL)) {
            bench.run(bench.mirror());
            bench.run("PAUSE JOB j");
            long id = bench.scheduler().jobs().get(0).id();
            bench.stop();
            String stored = Files.readString(dir.resolve("jobs/" + id + "/job.json"));
            for (int n = 1; n < 1024; n++) {
                Files.writeString(
                        Files.createDirectory(dir.resolve("jobs/" + n)).resolve("job.json"),
                        stored.replace(id + ",\"name\":\"j\"", n + ",\"name\":\"j" + n + "\""));
            }
            bench.start();

            String another = bench.mirror().replace("JOB j ", "JOB another ");
            assertThatThrownBy(() -> bench.run(another)).hasMessageContaining("1024 jobs, which is the limit");
            bench.run("DROP JOB j");
            bench.run(another);
        }
    }
}
