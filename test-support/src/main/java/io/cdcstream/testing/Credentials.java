package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** The superuser's password and the TLS files of all servers, generated once for each user of a machine. */
record Credentials(Path folder, String password) {
    static final String CA = "ca.pem";
    static final String WRONG_CA = "wrong-ca.pem";
    static final String CERTIFICATE = "server.pem";
    static final String KEY = "server.key";
    static final String PASSWORD = "password";
    private static final String STORE_PASSWORD = "throwaway";

    static Credentials get() throws IOException {
        Path folder = Cache.entry("credentials", Credentials::generate);
        return new Credentials(folder, Files.readString(folder.resolve(PASSWORD)));
    }

    private static void generate(Path folder) throws IOException {
        Folders.createPrivate(folder);
        Files.writeString(
                folder.resolve(PASSWORD), "pw" + UUID.randomUUID().toString().substring(24));
        Path file = folder.resolve("keys.p12");
        generateKeyPair(file, "ca", "-ext", "bc:c");
        generateKeyPair(file, "wrong-ca", "-ext", "bc:c");
        generateKeyPair(file, "server", "-signer", "ca", "-ext", "san=ip:127.0.0.1,dns:localhost");
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
            for (String alias : List.of("ca", "wrong-ca", "server")) {
                writePem(
                        folder.resolve(alias + ".pem"),
                        "CERTIFICATE",
                        store.getCertificate(alias).getEncoded());
            }
            writePem(
                    folder.resolve(KEY),
                    "PRIVATE KEY",
                    store.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IOException("Cannot read the keys that keytool made", e);
        }
        Files.setPosixFilePermissions(folder.resolve(KEY), PosixFilePermissions.fromString("rw-------"));
        Files.delete(file);
    }

    private static void generateKeyPair(Path store, String alias, String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(ChildJvm.program("keytool"));
        command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048"));
        command.addAll(List.of("-startdate", "-1y", "-validity", "7300"));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", STORE_PASSWORD));
        command.addAll(List.of("-alias", alias, "-dname", "CN=cdc-stream test " + alias));
        command.addAll(List.of(options));
        Commands.run(command);
    }

    private static void writePem(Path file, String label, byte[] content) throws IOException {
        String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, base64, label));
    }
}
