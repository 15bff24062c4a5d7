package io.cdcstream.server.session;

import io.cdcstream.sql.Masking;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The SHOW statements that are about the server or the session, not about tables or jobs. */
final class ServerListings {
    private static final int SHORT_STATEMENT_LENGTH = 100;
    private static final List<String> NAME_AND_VALUE = List.of("Variable_name", "Value");

    private final Engine engine;
    private final Client client;
    private final Variables variables;
    private final Diagnostics diagnostics;

    ServerListings(Engine engine, Client client, Variables variables, Diagnostics diagnostics) {
        this.engine = engine;
        this.client = client;
        this.variables = variables;
        this.diagnostics = diagnostics;
    }

    /** Whether the statement looks at the diagnostics of the one before, which must therefore stay. */
    static boolean showsDiagnostics(TokenCursor cursor) {
        return cursor.at("SHOW", "WARNINGS") || cursor.at("SHOW", "ERRORS") || cursor.at("SHOW", "COUNT", "(");
    }

    /** Leaves the cursor at the filter, if any. For another kind of statement it gives nothing and stays. */
    Optional<Listing> find(TokenCursor cursor) {
        Listing listing = cursor.accept("SHOW") ? listing(cursor) : null;
        if (listing == null) {
            cursor.seek(0);
        }
        return Optional.ofNullable(listing);
    }

    private @Nullable Listing listing(TokenCursor cursor) {
        boolean global = cursor.accept("GLOBAL");
        if (!global && !cursor.accept("SESSION")) {
            cursor.accept("LOCAL");
        }
        boolean full = cursor.accept("FULL");
        if (cursor.accept("VARIABLES")) {
            return variables(global);
        } else if (cursor.accept("STATUS")) {
            return status();
        } else if (cursor.accept("PROCESSLIST")) {
            return processes(full);
        } else if (cursor.accept("GRANTS")) {
            return grants();
        } else if (cursor.accept("COUNT", "(", "*", ")")) {
            String name = cursor.at("ERRORS") ? "#@@session.error_count" : "#@@session.warning_count";
            return Listing.of(
                    List.of(name),
                    List.of(List.of(String.valueOf(conditions(cursor).rows().size()))));
        } else if (cursor.at("WARNINGS") || cursor.at("ERRORS")) {
            return conditions(cursor);
        }
        return constant(cursor);
    }

    /** What GUI clients ask for as they connect. */
    private static @Nullable Listing constant(TokenCursor cursor) {
        if (cursor.accept("COLLATION")) {
            return characterSets(
                    List.of("Collation", "Charset", "#Id", "Default", "Compiled", "#Sortlen"),
                    set -> List.of(set.collation(), set.sqlName(), "" + set.collationId(), "Yes", "Yes", "1"));
        } else if (cursor.accept("CHARSET") || cursor.accept("CHARACTER", "SET")) {
            return characterSets(
                    List.of("Charset", "Description", "Default collation", "#Maxlen"),
                    set -> List.of(set.sqlName(), set.charset().name(), set.collation(), "" + set.maxBytes()));
        } else if (cursor.accept("ENGINES") || cursor.accept("STORAGE", "ENGINES")) {
            return Listing.of(
                    List.of("Engine", "Support", "Comment", "Transactions", "XA", "Savepoints"),
                    List.of(List.of("OLAP", "DEFAULT", "The embedded database", "NO", "NO", "NO")));
        } else if (cursor.accept("PLUGINS")) {
            return Listing.empty("Name", "Status", "Type", "Library", "License");
        } else if (cursor.accept("PROCEDURE", "STATUS") || cursor.accept("FUNCTION", "STATUS")) {
            return Listing.empty("Db", "Name", "Type", "Definer", "Modified", "Created", "Security_type", "Comment");
        }
        return null;
    }

    private static Listing characterSets(List<String> names, Function<CharacterSet, List<String>> row) {
        return Listing.of(names, Arrays.stream(CharacterSet.values()).map(row).toList());
    }

    private Listing variables(boolean global) {
        return Listing.of(
                NAME_AND_VALUE,
                variables.known().all().stream()
                        .map(variable -> List.of(
                                variable.name(),
                                variable.display(global ? variable.initial() : variables.valueOf(variable))))
                        .toList());
    }

    private Listing grants() {
        String user = client.account().user();
        String grant = "GRANT %s ON *.* TO `%s`@`%%`".formatted(client.isMonitor() ? "USAGE" : "ALL PRIVILEGES", user);
        return Listing.of(List.of("Grants for " + user + "@%"), List.of(List.of(grant)));
    }

    private Listing status() {
        Engine.Statistics statistics = engine.statistics();
        return Listing.of(
                NAME_AND_VALUE,
                List.of(
                        List.of("Questions", String.valueOf(statistics.statements())),
                        List.of("Ssl_cipher", client.cipher()),
                        List.of("Threads_connected", String.valueOf(statistics.sessions())),
                        List.of("Uptime", String.valueOf(statistics.uptime().toSeconds()))));
    }

    private Listing processes(boolean full) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Session session : engine.sessionsSeenBy(client)) {
            RunningStatement.Snapshot now = session.activity().snapshot();
            String sql = now.sql() == null ? null : Masking.statement(now.sql());
            rows.add(Arrays.asList(
                    String.valueOf(session.id()),
                    session.client().account().user(),
                    session.client().address(),
                    session.database(),
                    sql == null ? "Sleep" : "Query",
                    String.valueOf(now.duration().toSeconds()),
                    sql == null ? "" : "executing",
                    sql == null || full ? sql : sql.substring(0, Math.min(sql.length(), SHORT_STATEMENT_LENGTH))));
        }
        return Listing.of(List.of("#Id", "User", "Host", "db", "Command", "#Time", "State", "Info"), rows);
    }

    private Listing conditions(TokenCursor cursor) {
        boolean onlyErrors = cursor.accept("ERRORS");
        if (!onlyErrors) {
            cursor.expect("WARNINGS");
        }
        long skipped = 0;
        long limit = cursor.accept("LIMIT") ? cursor.integer("a number of rows") : Long.MAX_VALUE;
        if (cursor.accept(",")) {
            skipped = limit;
            limit = cursor.integer("a number of rows");
        }
        return Listing.of(
                List.of("Level", "#Code", "Message"),
                diagnostics.earlier().stream()
                        .filter(condition -> condition.isError() || !onlyErrors)
                        .skip(skipped)
                        .limit(limit)
                        .map(condition -> List.of(
                                condition.isError() ? "Error" : "Warning",
                                String.valueOf(condition.number()),
                                condition.message()))
                        .toList());
    }
}
