package io.cdcstream.server.session;

import io.cdcstream.data.Column;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.EmbeddedSession;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's state. One thread uses it; any may abandon it. */
public final class Session implements AutoCloseable {
    private final Engine engine;
    private final Client client;
    private final Variables variables;
    private final EmbeddedSession embedded;
    private final @Nullable DorisRelay relay;
    private final Diagnostics diagnostics = new Diagnostics();
    private final RunningStatement activity;
    private final StatementRouter router;

    /** Takes a statement's result. A cursor is valid only during the call, and the session closes it. */
    public interface Receiver {
        void accept(Result result) throws IOException;
    }

    Session(Engine engine, Client client, Variables variables, EmbeddedSession embedded, @Nullable DorisRelay relay) {
        this.engine = engine;
        this.client = client;
        this.variables = variables;
        this.embedded = embedded;
        this.relay = relay;
        this.activity = new RunningStatement(engine.timer(), () -> {
            embedded.cancel();
            if (relay != null) {
                relay.session().cancel();
            }
        });
        this.router = new StatementRouter(engine, client, variables, embedded, relay, diagnostics, activity);
    }

    /**
     * From now on, a CREATE that is identical to the one that made its object succeeds and changes nothing.
     *
     * @param jobListener hears the name of each CREATE JOB that succeeds, in either way
     */
    public void acceptRepeats(Consumer<String> jobListener) {
        router.acceptRepeats(jobListener);
    }

    /**
     * Runs one statement and adds its warnings to the diagnostics.
     *
     * @throws IOException only if the receiver does
     * @throws SqlFailure for any other failure
     */
    public void execute(String sql, Receiver receiver) throws IOException {
        engine.countStatement();
        activity.begin(sql);
        try {
            if (client.isMonitor()) {
                activity.limitTo(MonitorRules.STATEMENT_TIME, MonitorRules.tookTooLong());
            }
            deliver(router.route(sql), receiver);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
            activity.throwIfCancelled();
            throw SqlFailure.from(e);
        } finally {
            activity.end();
        }
    }

    /** The columns of a query, without running it. Empty for other statements, even those that give rows. */
    public List<Column> describe(String sql) {
        if (StatementKind.of(TokenCursor.of(sql)) != StatementKind.QUERY) {
            return List.of();
        }
        activity.begin(sql);
        try {
            return router.describeQuery(sql);
        } finally {
            activity.end();
        }
    }

    /** Text as the client sent it. */
    public String decode(byte[] bytes) {
        CharacterSet declared = variables.clientCharacterSet();
        return declared.decode(bytes)
                .orElseThrow(() -> new SqlFailure(
                        SqlError.INVALID_CHARACTERS,
                        ("The text is not valid %s, the character set of this connection. Convert it, or name its"
                                        + " encoding, as in: mysql --default-character-set=gbk")
                                .formatted(declared.sqlName())));
    }

    /**
     * Where no locale is set, as in most containers, the mysql client announces latin1 and sends the terminal's UTF-8.
     * Believing it would store garbled text.
     */
    public void noticeUtf8(byte[] statement) {
        boolean isUtf8 = variables.clientCharacterSet() == CharacterSet.LATIN1
                && !variables.characterSetWasChosen()
                && CharacterSet.UTF8MB4
                        .decode(statement)
                        .filter(text -> text.length() < statement.length)
                        .isPresent();
        if (isUtf8) {
            variables.speak(CharacterSet.UTF8MB4);
            diagnostics.warn("The client announced latin1 but sent UTF-8, so this connection now uses utf8mb4. If"
                    + " latin1 is right, run SET NAMES latin1.");
        }
    }

    public void use(String database) {
        if (client.isMonitor()) {
            throw MonitorRules.denied("use a database");
        } else if (relay == null) {
            embedded.use(database);
        } else {
            relay.session().use(database);
        }
    }

    public @Nullable String database() {
        return router.database();
    }

    /** Returns to the state after login, except for the current database. */
    public void reset() {
        variables.reset();
        router.transactions().end();
        if (relay != null) {
            relay.close();
        }
        diagnostics.forgetEarlier();
    }

    /** The limit on one request, and on all that the connection keeps in prepared statements. */
    public int statementBytes() {
        return Math.min(
                engine.limits().statementBytes(),
                client.isMonitor() ? MonitorRules.STATEMENT_BYTES : Integer.MAX_VALUE);
    }

    public Variables variables() {
        return variables;
    }

    public Diagnostics diagnostics() {
        return diagnostics;
    }

    public boolean inTransaction() {
        return router.transactions().isOpen();
    }

    /** Cancels the running statement and refuses later ones. */
    public void abandon() {
        activity.abandon();
    }

    @Override
    public void close() {
        engine.remove(this);
        try (relay) {
            embedded.close();
        }
    }

    long id() {
        return client.id();
    }

    public Client client() {
        return client;
    }

    RunningStatement activity() {
        return activity;
    }

    private void deliver(Result result, Receiver receiver) throws IOException {
        if (result instanceof Result.Table table) {
            table.warnings().forEach(diagnostics::warn);
            try (Result.Cursor rows = table.cursor()) {
                Result.Cursor cancellable = () -> {
                    List<? extends @Nullable String> row = rows.next();
                    // Also at the end, which a cancel may have brought forward.
                    activity.throwIfCancelled();
                    if (row == null) {
                        activity.sourceWarnings().forEach(diagnostics::warn);
                    }
                    return row;
                };
                receiver.accept(new Result.Table(table.columns(), cancellable, List.of()));
            }
        } else {
            ((Result.Done) result).warnings().forEach(diagnostics::warn);
            activity.sourceWarnings().forEach(diagnostics::warn);
            receiver.accept(result);
        }
    }
}
