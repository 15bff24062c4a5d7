package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The password and the address, which a server leaves in its data folder for the {@code sql} command. */
final class ServerAccess {

    private static final int GENERATED_BYTES = 16;
    private static final Pattern ADDRESS = Pattern.compile("(.+):([0-9]{1,5})");

    private final Path passwordFile;
    private final Path addressFile;

    ServerAccess(Path dataDir) {
        this.passwordFile = DataFolder.passwordFile(dataDir);
        this.addressFile = dataDir.resolve("address");
    }

    /** An empty variable counts as unset, so that a slip in a script never opens the server to all. */
    static Optional<Secret> passwordFromEnvironment(Account account) {
        return Optional.ofNullable(System.getenv(account.passwordVariable()))
                .filter(text -> !text.isEmpty())
                .map(Secret::new);
    }

    Path passwordFile() {
        return passwordFile;
    }

    Optional<Secret> password(Account account) {
        return passwordFromEnvironment(account)
                .or(() -> account == Account.ROOT ? read(passwordFile).map(Secret::new) : Optional.empty());
    }

    /** Generates that of root if there is none. */
    Passwords passwordsForServer() {
        Secret root = password(Account.ROOT).orElseGet(this::generatePassword);
        Secret monitor = password(Account.MONITOR).orElse(null);
        if (root.equals(monitor)) {
            throw new CommandFailure(
                    "%s is also the password of root, so whoever has it could log in as root. Choose another."
                            .formatted(Account.MONITOR.passwordVariable()));
        }
        return new Passwords(
                monitor == null ? Map.of(Account.ROOT, root) : Map.of(Account.ROOT, root, Account.MONITOR, monitor));
    }

    private Secret generatePassword() {
        byte[] random = new byte[GENERATED_BYTES];
        new SecureRandom().nextBytes(random);
        String password = HexFormat.of().formatHex(random);
        PrivateFiles.write(passwordFile, (password + "\n").getBytes(UTF_8));
        return new Secret(password);
    }

    Optional<InetSocketAddress> address() {
        return read(addressFile)
                .map(ADDRESS::matcher)
                .filter(Matcher::matches)
                .map(parts -> InetSocketAddress.createUnresolved(parts.group(1), Integer.parseInt(parts.group(2))));
    }

    void publishAddress(String address) {
        PrivateFiles.write(addressFile, (address + "\n").getBytes(UTF_8));
    }

    void withdrawAddress() throws IOException {
        Files.deleteIfExists(addressFile);
    }

    /** {@code HOST:PORT}, with an IPv6 address in brackets. */
    static String format(String host, int port) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    private static Optional<String> read(Path file) {
        try {
            return Optional.of(Files.readString(file).replace("\uFEFF", "").strip())
                    .filter(text -> !text.isEmpty());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new CommandFailure(
                    "Cannot read %s (%s). Run as the user who owns the data folder."
                            .formatted(file, e.getClass().getSimpleName()),
                    e);
        }
    }
}
