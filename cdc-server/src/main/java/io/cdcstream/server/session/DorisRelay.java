package io.cdcstream.server.session;

import static java.util.stream.Collectors.joining;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.BoundQuery;
import io.cdcstream.job.Scheduler;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.doris.DorisSession;
import io.cdcstream.target.doris.DorisSession.Effect;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** In front of Doris, tells the few statements that are answered here from the rest, and passes those on. */
final class DorisRelay implements AutoCloseable {

    /** They describe the client's connection to this server, and not this server's to Doris. */
    private static final Pattern OWN_VARIABLE = Pattern.compile(
            "(?i)names|charset|character|character_set_(client|connection|results)|collation_connection");

    /** So do these. Among other variables they go to Doris, which has them too. */
    private static final Pattern ONLY_TIME_LIMITS =
            Pattern.compile("(?i)(?:SET|SELECT)(?: (?:SESSION )?net_(?:read|write)_timeout)++");

    private static final Pattern EXISTS = Pattern.compile("(?i)already exists?|database exists");

    private final DorisSession doris;

    DorisRelay(DorisSession doris) {
        this.doris = doris;
    }

    DorisSession session() {
        return doris;
    }

    /** The statement's tokens, or none if only Doris's lexer can read it. */
    static TokenCursor tokensOf(String sql) {
        try {
            return TokenCursor.of(sql);
        } catch (CdcException e) {
            // Its password must not reach Doris's audit log.
            if (sql.toLowerCase(Locale.ROOT).contains("cdc_stream")) {
                throw e;
            }
            return TokenCursor.of("");
        }
    }

    static boolean takes(TokenCursor cursor) {
        return !isAboutTheConnection(cursor) && !callsOwnFunction(cursor) && !isAboutOwnJobs(cursor);
    }

    private static boolean isAboutTheConnection(TokenCursor cursor) {
        List<Token> tokens = cursor.tokens();
        // Drivers send these as they connect, which must work while Doris is away.
        if (ONLY_TIME_LIMITS
                .matcher(tokens.stream().filter(Token::isName).map(Token::value).collect(joining(" ")))
                .matches()) {
            return true;
        }
        if (cursor.at("SET")) {
            return (cursor.at("SET", "autocommit") && tokens.size() == 4) || setsOwnVariables(tokens);
        }
        if (cursor.at("SELECT", "@@") && StatementKind.outermost(cursor, "FROM").isEmpty()) {
            return tokens.stream().anyMatch(DorisRelay::isOwnVariable);
        }
        if (cursor.at("KILL")) {
            return tokens.get(tokens.size() - 1).kind() == Token.Kind.NUMBER;
        }
        // A JDBC catalog that read "Doris" there would take our types for Doris's own.
        return (cursor.at("SHOW", "VARIABLES", "LIKE") && cursor.peek(3).value().equals("version_comment"))
                || cursor.at("SELECT", "CONNECTION_ID", "(", ")")
                || cursor.at("SHOW", "PROCESSLIST")
                || cursor.at("SHOW", "FULL", "PROCESSLIST")
                || ServerListings.showsDiagnostics(cursor);
    }

    /** Refuses a mixture, of which Doris's part would be taken here and have no effect. */
    private static boolean setsOwnVariables(List<Token> tokens) {
        int assignments = 1;
        Set<Integer> own = new HashSet<>();
        for (Token token : tokens) {
            assignments += token.is(",") ? 1 : 0;
            if (isOwnVariable(token)) {
                own.add(assignments);
            }
        }
        if (!own.isEmpty() && own.size() < assignments) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "This SET names a character set, which is kept here, together with variables that are Doris's.",
                    "Set them in separate statements.");
        }
        return !own.isEmpty();
    }

    private static boolean isOwnVariable(Token token) {
        return token.isName() && OWN_VARIABLE.matcher(token.value()).matches();
    }

    /** Doris keeps the jobs of materialized views. */
    private static boolean callsOwnFunction(TokenCursor cursor) {
        for (int i = 0; i < cursor.tokens().size(); i++) {
            Token name = cursor.peek(i);
            boolean call = name.isName()
                    && BoundQuery.FUNCTIONS.contains(name.value().toLowerCase(Locale.ROOT))
                    && cursor.peek(i + 1).is("(")
                    && (cursor.peek(i + 3).is("=") || cursor.peek(i - 1).is("FROM"));
            if (call
                    && (name.value().equalsIgnoreCase("cdc_stream")
                            || !cursor.peek(i + 4).value().equalsIgnoreCase("mv"))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAboutOwnJobs(TokenCursor cursor) {
        return !cursor.at("DESC", "FUNCTION") && !cursor.at("DESCRIBE", "FUNCTION") && Scheduler.handles(cursor.sql());
    }

    Result execute(String sql, TokenCursor cursor) {
        return doris.execute(sql, effectOf(cursor));
    }

    /** Reports an object that exists as the embedded target does. */
    Result create(String sql) {
        try {
            return doris.execute(sql, Effect.WRITES);
        } catch (DorisSession.Refusal e) {
            String message = String.valueOf(e.getMessage());
            throw EXISTS.matcher(message).find() ? new CdcException(ErrorCode.ALREADY_EXISTS, message, "") : e;
        }
    }

    private static Effect effectOf(TokenCursor cursor) {
        if (cursor.at("USE") || cursor.at("SWITCH")) {
            return Effect.MOVES;
        }
        if (cursor.at("SET") || cursor.at("BEGIN") || cursor.at("START")) {
            return Effect.SETS;
        }
        boolean writes = StatementKind.of(cursor).mayWrite()
                || StatementKind.outermost(cursor, "OUTFILE").isPresent();
        return writes ? Effect.WRITES : Effect.READS;
    }

    /** Runs a statement that calls one of this server's table functions, and so cannot reach Doris's tables. */
    static Result withoutTables(String sql, Supplier<Result> statement) {
        String cause =
                "In front of Doris, a statement that calls cdc_stream, jobs or tasks runs here, and cannot use Doris's tables.";
        String fix = "Write to them with CREATE JOB, or read this server from Doris through a JDBC catalog.";
        if (StatementKind.of(TokenCursor.of(sql)).mayWrite()) {
            throw new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
        }
        try {
            return statement.get();
        } catch (CdcException e) {
            boolean unknown = e.code() == ErrorCode.UNKNOWN_TABLE || e.code() == ErrorCode.UNKNOWN_DATABASE;
            throw unknown ? new CdcException(e.code(), cause, fix, e) : e;
        }
    }

    @Override
    public void close() {
        doris.close();
    }
}
