package io.cdcstream.regression.suite;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.cdcstream.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A folder of certificates and driver jars that suites name by path or by loopback URL. */
final class SharedFiles implements AutoCloseable {
    private final Path folder;
    private final HttpServer http;

    SharedFiles(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        Files.writeString(folder.resolve("hello.txt"), "hello\n");
        Files.write(folder.resolve("too-large.bin"), new byte[(1 << 20) + 1]);
        copyDrivers(folder);
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.createContext("/", this::serve);
        http.start();
    }

    static void copyDrivers(Path destination) throws IOException {
        for (String jar : List.of("old-mysql.jar", "old-postgres.jar")) {
            Files.copy(Path.of("target/drivers", jar), destination.resolve(jar));
        }
    }

    void addCertificates(Path authority, Path wrongAuthority) throws IOException {
        Files.copy(authority, folder.resolve("ca.pem"), StandardCopyOption.REPLACE_EXISTING);
        Files.copy(wrongAuthority, folder.resolve("wrong-ca.pem"), StandardCopyOption.REPLACE_EXISTING);
    }

    Path folder() {
        return folder;
    }

    String url() {
        return "http://%s:%d".formatted(Ports.LOOPBACK, http.getAddress().getPort());
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Path file = folder.resolve(exchange.getRequestURI().getPath().substring(1))
                    .normalize();
            if (file.startsWith(folder) && Files.isRegularFile(file)) {
                exchange.sendResponseHeaders(200, Files.size(file));
                Files.copy(file, exchange.getResponseBody());
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        }
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
