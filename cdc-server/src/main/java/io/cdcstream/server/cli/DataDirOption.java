package io.cdcstream.server.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option that all commands share. */
final class DataDirOption {
    @Option(names = "--data-dir", paramLabel = "DIR", description = "The data folder (default: ./data).")
    Path path = Path.of("data");
}
