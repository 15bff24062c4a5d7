package io.cdcstream.target.rocketmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mq                        | [mq:9876]
            '\u00a0mq-1.lan:65535 '   | [mq-1.lan:65535]
            a:1; b:19876 ,c;          | [a:1, b:19876, c:9876]
            [::1];[::1]:7             | [[::1]:9876, [::1]:7]
            """)
    void nameServersAreReadAsPeopleWriteThem(String text, String addresses) {
        assertThat(parse("NAME_SERVER ", text, "topic", "t").nameServers()).hasToString(addresses);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name_server       | http://mq:9876
            name_server       | mq:0
            name_server       | mq:65536
            name_server       | a b
            name_server       | ;
            topic             | shop.orders
            topic             | %RETRY%group
            format            | avro
            queues            | 0
            max_message_bytes | 4MB
            """)
    void aWrongValueIsNamed(String key, String value) {
        assertThatThrownBy(() -> parse("name_server", "mq", "topic", "t", key, value))
                .hasMessageStartingWith("Invalid value for key '%s': %s. Give ".formatted(key, value));
    }

    @Test
    void credentialsAreNeverPrinted() {
        assertThat(parse("name_server", "mq", "topic", "t", "access_key", "hush1", "secret_key", "hush2")
                        .toString())
                .doesNotContain("hush");
        assertThatThrownBy(() -> parse("name_server", "me:hush@mq", "secret_key_env", "hush", "access_key=hush", ""))
                .hasMessageContainingAll("name_server", "secret_key_env", "topic is required")
                .hasMessageNotContaining("hush");
        assertThat(Masking.statement("TO ROCKETMQ ('topic' = 't' 'Access_Key' = 'hush', 'secret_key=hush')"))
                .doesNotContain("hush");
    }

    @Test
    void theManualListsEveryKey() throws IOException {
        assertThat(Files.readAllLines(Path.of("../docs/rocketmq.md")).stream()
                        .filter(line -> line.matches("\\| `[a-z_]+` \\|[^|]*\\|[^|]*\\|"))
                        .map(line -> line.split("`")[1]))
                .containsExactlyElementsOf(
                        Stream.of(Key.values()).map(Key::toString).toList());
    }

    private static Settings parse(String... keysAndValues) {
        Map<String, String> keys = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            keys.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return Settings.parse(new KeyValues(List.copyOf(keys.entrySet())), new Report());
    }
}
