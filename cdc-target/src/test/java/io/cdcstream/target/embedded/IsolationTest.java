package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.CdcException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Neither a user's SQL nor DuckDB's own, should any get past the translation, reaches files or the network. */
class IsolationTest {
    @Test
    void sqlCannotReachFilesOrTheNetwork(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("private.csv"), "a\nprivate\n");
        Path copy = folder.resolve("copy");
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String url = "http://127.0.0.1:" + listener.socket().getLocalPort();
            List<String> attempts = List.of(
                    "SELECT * FROM read_csv('%s')".formatted(file),
                    "SELECT * FROM read_text('%s')".formatted(file),
                    "SELECT * FROM '%s'".formatted(file),
                    "SELECT * FROM glob('%s/*')".formatted(folder),
                    "SELECT * FROM read_csv('%s/a.csv')".formatted(url),
                    "COPY (SELECT 1) TO '%s'".formatted(copy),
                    "EXPORT DATABASE '%s'".formatted(copy),
                    "ATTACH '%s' AS other".formatted(copy),
                    "INSTALL httpfs FROM '%s'".formatted(url),
                    "SET enable_external_access = true",
                    "SET lock_configuration = false");

            try (Tables tables = new Tables(folder.resolve("embedded"))) {
                Stream.concat(
                                attempts.stream(),
                                Stream.of("SELECT * FROM `%s`".formatted(file), "SELECT * FROM catalog"))
                        .forEach(sql ->
                                assertThatThrownBy(() -> tables.query(sql), sql).isInstanceOf(CdcException.class));
            }
            try (Engine engine = Engine.open(folder.resolve("embedded"), Tables.MEMORY_LIMIT);
                    EngineConnection connection = engine.connect()) {
                attempts.forEach(sql -> assertThatThrownBy(() -> connection.execute(sql), sql)
                        .cause()
                        .hasMessageFindingMatch("Permission Error|has been locked"));
            }
            assertThat(listener.accept()).isNull();
        }
        assertThat(copy).doesNotExist();
    }
}
