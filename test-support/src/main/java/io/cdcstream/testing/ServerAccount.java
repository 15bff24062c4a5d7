package io.cdcstream.testing;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The account that servers run as: the current one, or nobody in place of root, which PostgreSQL refuses. */
final class ServerAccount {
    private static final String NOBODY = "65534";

    private ServerAccount() {}

    static boolean weAreRoot() {
        UnixSystem system = new UnixSystem();
        // The id also reads 0 for an account that has no entry in the password file.
        return system.getUsername() != null && system.getUid() == 0;
    }

    static List<String> command(List<String> command) {
        if (!weAreRoot()) {
            return command;
        }
        Stream<String> prefix = Commands.find("setpriv").isPresent()
                ? Stream.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups")
                : Stream.of("chroot", "--userspec=" + NOBODY + ":" + NOBODY, "/");
        return Stream.concat(prefix, command.stream()).toList();
    }

    static void give(Path folder) throws IOException {
        if (weAreRoot()) {
            Commands.run(List.of("chown", "-R", NOBODY + ":" + NOBODY, folder.toString()));
        }
    }
}
