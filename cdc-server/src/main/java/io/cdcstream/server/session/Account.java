package io.cdcstream.server.session;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Who may log in, on either port. */
public enum Account {
    ROOT("CDC_STREAM_PASSWORD"),
    /** Sees the status of jobs and the metrics, and nothing else. It exists only if it is given a password. */
    MONITOR("CDC_STREAM_MONITOR_PASSWORD");

    private final String passwordVariable;

    Account(String passwordVariable) {
        this.passwordVariable = passwordVariable;
    }

    static Optional<Account> named(String user) {
        return Arrays.stream(values())
                .filter(account -> account.user().equals(user))
                .findFirst();
    }

    public String user() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The environment variable that holds its password. */
    public String passwordVariable() {
        return passwordVariable;
    }
}
