package io.cdcstream.server.net;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.source.Tls;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files come from OpenSSL, as people's do. */
class ServerCertificateTest {
    @TempDir
    static Path dir;

    @BeforeAll
    static void makeFiles() throws IOException {
        openssl(
                "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=root -keyout @root.key -out @root.pem");
        openssl(
                "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=middle -keyout @middle.key -out @middle.pem -CA @root.pem -CAkey @root.key");
        openssl("genpkey -algorithm RSA -out @rsa.key");
        openssl("rsa -traditional -in @rsa.key -out @rsa-old.key");
        openssl("ecparam -name prime256v1 -genkey -out @ec-old.key");
        openssl("pkey -in @ec-old.key -out @ec.key");
        openssl("ecparam -name secp521r1 -genkey -out @p521.key");
        openssl("genpkey -algorithm ed25519 -out @ed.key");
        for (String name : List.of("rsa", "ec", "p521", "ed")) {
            openssl("req -x509 -subj /CN=%1$s -key @%1$s.key -out @%1$s.leaf -CA @middle.pem -CAkey @middle.key"
                    .formatted(name));
            Files.writeString(dir.resolve(name + ".pem"), text(name + ".leaf") + text("middle.pem"));
        }
        openssl("pkey -in @rsa.key -aes256 -passout pass:phrase -out @locked.key");
        openssl("rsa -traditional -in @rsa.key -aes256 -passout pass:phrase -out @locked-old.key");
        openssl("pkcs12 -export -in @rsa.pem -inkey @rsa.key -passout pass: -out @all.p12");
        openssl("pkcs12 -nodes -in @all.p12 -passin pass: -out @exported.pem");
        Files.writeString(dir.resolve("reversed.pem"), text("root.pem") + text("middle.pem") + text("rsa.leaf"));
        Files.writeString(
                dir.resolve("notepad.pem"),
                "\uFEFF" + text("rsa.pem").replace("\n", "\r\n").strip());
        Files.writeString(dir.resolve("powershell.key"), text("rsa.key"), UTF_16);
        Files.writeString(dir.resolve("yaml.key"), text("rsa.key").indent(4));
        Files.writeString(dir.resolve("json.key"), text("rsa.key").replace("\n", "\\n"));
        Files.writeString(dir.resolve("damaged.pem"), text("rsa.pem").replaceFirst("\n.*\n", "\n"));
    }

    @ParameterizedTest
    @CsvSource({
        "rsa.pem, rsa.key, rsa",
        "rsa.pem, rsa-old.key, rsa",
        "ec.pem, ec.key, ec",
        "ec.pem, ec-old.key, ec",
        "p521.pem, p521.key, p521",
        "ed.pem, ed.key, ed",
        "exported.pem, , rsa",
        "reversed.pem, rsa.key, rsa",
        "notepad.pem, powershell.key, rsa",
        "rsa.pem, yaml.key, rsa",
        "rsa.pem, json.key, rsa"
    })
    void aClientThatTrustsOnlyTheRootAcceptsIt(String certificate, String key, String name) throws Exception {
        assertThat(nameShownBy(load(certificate, key))).isEqualTo("CN=" + name);
    }

    @ParameterizedTest
    @CsvSource({
        "absent.pem, rsa.key, 'absent.pem, the file of --tls-cert, does not exist'",
        "rsa.pem, , 'holds no private key, only: CERTIFICATE. Give --tls-key'",
        "rsa.key, rsa.pem, 'holds no certificate, only: PRIVATE KEY'",
        "rsa.pem, ec.key, does not belong to a certificate",
        "ec.pem, root.key, does not belong to a certificate",
        "rsa.pem, locked.key, pass phrase",
        "rsa.pem, locked-old.key, pass phrase",
        "all.p12, , is not in PEM form",
        "damaged.pem, rsa.key, has a damaged CERTIFICATE"
    })
    void aWrongFileIsExplained(String certificate, String key, String message) {
        assertThatThrownBy(() -> load(certificate, key)).hasMessageContaining(message);
    }

    @Test
    void aRenewedCertificateIsUsedOnceItsKeyIsThereToo() throws Exception {
        Files.writeString(dir.resolve("live.pem"), text("rsa.pem"));
        Files.writeString(dir.resolve("live.key"), text("rsa.key"));
        ServerCertificate certificate = load("live.pem", "live.key");

        Files.writeString(dir.resolve("live.pem"), text("ec.pem"));
        assertThat(nameShownBy(certificate)).isEqualTo("CN=rsa");
        Files.writeString(dir.resolve("live.key"), text("ec.key"));
        assertThat(nameShownBy(certificate)).isEqualTo("CN=ec");
    }

    private static ServerCertificate load(String certificate, String key) {
        return new ServerCertificate(dir.resolve(certificate), key == null ? null : dir.resolve(key));
    }

    private static String nameShownBy(ServerCertificate certificate) throws Exception {
        SSLContext trusting = new Tls(Tls.Mode.VERIFY_CA, text("root.pem")).context();
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                SSLSocket client = (SSLSocket)
                        trusting.getSocketFactory().createSocket(port.getInetAddress(), port.getLocalPort());
                Link link = new Link(port.accept())) {
            FutureTask<Certificate[]> shown =
                    new FutureTask<>(() -> client.getSession().getPeerCertificates());
            new Thread(shown).start();
            link.secure(certificate);
            return ((X509Certificate) shown.get()[0]).getSubjectX500Principal().getName();
        }
    }

    private static String text(String name) throws IOException {
        return Files.readString(dir.resolve(name));
    }

    private static void openssl(String arguments) throws IOException {
        Tools.run(
                "openssl",
                Arrays.stream(arguments.split(" "))
                        .map(word -> word.replace("@", dir + "/"))
                        .toArray(String[]::new));
    }
}
