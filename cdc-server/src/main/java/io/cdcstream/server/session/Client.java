package io.cdcstream.server.session;

/**
 * Who is at the other end of a session.
 *
 * @param id unique in this process; what KILL takes
 * @param cipher empty without TLS
 * @param disconnect drops the connection, from any thread
 */
public record Client(
        long id, Account account, String address, String cipher, CharacterSet characterSet, Runnable disconnect) {
    /** Root, from inside the process. */
    public static Client local(long id, String name) {
        return new Client(id, Account.ROOT, name, "", CharacterSet.UTF8MB4, () -> {});
    }

    boolean isMonitor() {
        return account == Account.MONITOR;
    }

    /** Whether it may list and kill the other's connection. */
    boolean sees(Client other) {
        return !isMonitor() || other.isMonitor();
    }
}
