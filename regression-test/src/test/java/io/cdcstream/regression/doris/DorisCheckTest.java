package io.cdcstream.regression.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import io.cdcstream.testing.doris.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@code cdc-stream check} as a process. */
class DorisCheckTest {
    private record Report(int status, List<String> lines) {
        List<String> failures() {
            return lines.stream().filter(line -> line.startsWith("FAIL")).toList();
        }
    }

    /** Whatever the verdict, the scratch database is left as it was and the password is not shown. */
    private static Report check(DorisStandIn doris, String password, String... options) throws Exception {
        doris.execute("CREATE DATABASE scratch", "CREATE TABLE scratch.mine (id INT)");
        List<String> command = new ArrayList<>(Build.launcher());
        command.addAll(List.of("check", "--database", "scratch"));
        command.addAll(doris.commandLine());
        command.addAll(List.of(options));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("DORIS_PASSWORD", password);
        // Java prints numbers with other digits there, which no label or statement may get.
        builder.environment().put("JAVA_TOOL_OPTIONS", "-Duser.language=ar -Duser.country=EG");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(output).doesNotContain(password);
        assertThat(doris.query("SHOW TABLES FROM scratch")).containsExactly(List.of("mine"));
        assertThat(doris.unknownCalls()).isEmpty();
        return new Report(process.waitFor(), output.lines().toList());
    }

    @Test
    void passesOnAClusterThatWorks() throws Exception {
        try (DorisStandIn doris = DorisStandIn.start()) {
            Report report = check(doris, doris.password());
            assertThat(report.failures()).isEmpty();
            for (String trial : List.of(
                    "direct",
                    "columns",
                    "staged",
                    "deletes",
                    "label replay",
                    "truncation of",
                    "table creation",
                    "schema changes")) {
                assertThat(report.lines()).anyMatch(line -> line.matches("PASS +" + trial + ".*"));
            }
            assertThat(report.status()).isZero();
        }
    }

    @Test
    void failsOnlyTheReplayOnAClusterThatForgetsLabels() throws Exception {
        try (DorisStandIn doris = DorisStandIn.start()) {
            Hold hold = doris.holdAt(Step.AFTER_STATEMENT, "INSERT .* WITH LABEL cdc_check_.*");
            CompletableFuture.runAsync(() -> {
                hold.awaitArrival();
                doris.expireLabels();
                hold.release();
            });
            Report report = check(doris, doris.password());
            assertThat(report.failures()).singleElement().asString().contains("label replay");
            assertThat(report.status()).isOne();
        }
    }

    @Test
    void failsOnAWrongPassword() throws Exception {
        try (DorisStandIn doris = DorisStandIn.start()) {
            Report report = check(doris, "not-the-password");
            assertThat(report.failures()).singleElement().asString().contains("DORIS_PASSWORD");
            assertThat(report.status()).isOne();
        }
    }

    @Test
    void sendsNoPasswordWhereHttpsRedirectsToHttp() throws Exception {
        try (DorisStandIn doris =
                DorisStandIn.start(ClusterOptions.defaults().withHttps(ClusterOptions.Https.FRONTENDS))) {
            Report report = check(
                    doris, doris.password(), "--doris-ca", doris.caCertificate().toString());
            assertThat(report.failures())
                    .anyMatch(line -> line.contains("direct route") && line.contains("--doris-backend"));
            assertThat(doris.writes()).noneMatch(write -> write.kind() == Write.Kind.STREAM_LOAD);
            assertThat(report.status()).isOne();
        }
    }
}
