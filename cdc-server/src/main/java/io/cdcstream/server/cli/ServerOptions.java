package io.cdcstream.server.cli;

import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.target.embedded.EmbeddedDatabase;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of the commands that start a server. */
final class ServerOptions {
    static final int DEFAULT_PORT = 9330;
    private static final int DEFAULT_HTTP_PORT = 8330;

    @Mixin
    DataDirOption dataDir = new DataDirOption();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            converter = Port.class,
            description = "The port for MySQL clients; 0 picks a free one (default: ${DEFAULT-VALUE}).")
    int port = DEFAULT_PORT;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            converter = Port.class,
            description = "The port of the status page and the metrics (default: 8330, or a free one if --port is 0).")
    @Nullable
    Integer givenHttpPort;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on (default: 127.0.0.1).")
    InetAddress bind = InetAddress.getLoopbackAddress();

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "The server's certificate and its chain, in PEM form. Both ports then require TLS.")
    @Nullable
    Path certificateFile;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, unless that is in the same file.")
    @Nullable
    Path keyFile;

    @Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            description =
                    "error, warn, info, debug, or all, which adds the libraries' lines (default: info; for run, error).")
    Logging.@Nullable Detail logLevel;

    @Option(
            names = "--memory-limit",
            paramLabel = "SIZE",
            converter = Size.class,
            description = "The embedded database's memory, such as 512MB or 4GB. It is apart from Java's heap.")
    long memoryLimit = EmbeddedDatabase.DEFAULT_MEMORY_LIMIT;

    @Option(
            names = "--allow-location",
            paramLabel = "LOCATION",
            description = "A folder or HTTP(S) URL prefix that driver_url and CREATE FILE may read from, or * for"
                    + " anywhere. May be repeated.")
    List<String> allowedLocations = new ArrayList<>();

    @Mixin
    DorisOptions doris = new DorisOptions();

    int httpPort() {
        return givenHttpPort != null ? givenHttpPort : port == 0 ? 0 : DEFAULT_HTTP_PORT;
    }

    /** Null without TLS. */
    @Nullable
    ServerCertificate certificate() {
        if (certificateFile == null && keyFile != null) {
            throw doris.usage("--tls-key needs --tls-cert, which names the certificate.");
        }
        return certificateFile == null ? null : new ServerCertificate(certificateFile, keyFile);
    }

    static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 0xFFFF) {
                throw new TypeConversionException("'%s' is not a port from 0 to 65535".formatted(text));
            }
            return Integer.valueOf(text);
        }
    }

    static final class Size implements ITypeConverter<Long> {
        private static final Pattern SIZE = Pattern.compile("(?i)([0-9]{1,6}(?:\\.[0-9]+)?) ?([MGT])(?:i?B)?");
        private static final long SMALLEST = 64L << 20;

        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.strip());
            if (size.matches()) {
                int power = 2 + "MGT".indexOf(size.group(2).toUpperCase(Locale.ROOT));
                long bytes = (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
                if (bytes >= SMALLEST) {
                    return bytes;
                }
            }
            throw new TypeConversionException(
                    "'%s' is not a size of at least 64MB, such as 512MB or 4GB".formatted(text));
        }
    }
}
