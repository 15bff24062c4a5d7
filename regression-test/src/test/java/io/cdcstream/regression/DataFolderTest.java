package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DataFolderTest {
    @Test
    void folderInUseOrOfANewerFormatIsRefusedAndLeftAlone() throws IOException {
        try (ServerProcess first = new ServerProcess(Build.launcher()).start();
                ServerProcess second = new ServerProcess(Build.launcher())) {
            Files.createSymbolicLink(second.dataFolder(), first.dataFolder());
            assertThatThrownBy(second::start).hasMessageContainingAll("status 1", "in use");
            first.execute("CREATE DATABASE kept");
            assertThat(first.stop()).isZero();

            Path format = first.dataFolder().resolve("format");
            String current = Files.readString(format);
            Files.writeString(format, current.replace("1", "99"));
            assertThatThrownBy(second::start).hasMessageContainingAll("status 1", "99", "newer");
            assertThat(format).content().contains("99");

            Files.writeString(format, current);
            assertThat(second.start().query("SHOW DATABASES")).contains(List.of("kept"));
        }
    }
}
