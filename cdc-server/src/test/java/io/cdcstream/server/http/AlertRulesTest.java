package io.cdcstream.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Needs promtool, which comes with Prometheus. HttpPortTest holds that the rules' metrics exist. */
@Tag("long")
class AlertRulesTest {
    @Test
    void eachRuleFiresOnItsTroubleAndNoneOnAHealthyServer() throws IOException {
        assertThat(Tools.run(
                        "promtool",
                        "test",
                        "rules",
                        Path.of("src/test/resources/alerts-test.yml")
                                .toAbsolutePath()
                                .toString()))
                .contains("SUCCESS");
    }
}
