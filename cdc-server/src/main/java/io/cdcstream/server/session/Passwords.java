package io.cdcstream.server.session;

import io.cdcstream.source.Secret;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The accounts that exist, with their passwords. */
public record Passwords(Map<Account, Secret> byAccount) {
    private static final Logger LOG = LoggerFactory.getLogger(Passwords.class);

    /** The account, if there is one of that name and the client has proved that it knows the password. */
    public Optional<Account> logIn(String user, String host, Predicate<Secret> isProved) {
        Optional<Account> named = Account.named(user);
        Optional<Account> proved = named.filter(account ->
                Optional.ofNullable(byAccount.get(account)).filter(isProved).isPresent());
        if (proved.isEmpty()) {
            // Any other name is left out, since it may be a password typed into the wrong field.
            LOG.warn(
                    "Refused a login from {} as {}",
                    host,
                    named.map(Account::user).orElse("an unknown user"));
        }
        return proved;
    }
}
