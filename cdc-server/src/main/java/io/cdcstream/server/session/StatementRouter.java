package io.cdcstream.server.session;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.BoundQuery;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.EmbeddedSession;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a statement about the session itself, and passes any other to the scheduler, the embedded database or Doris. */
final class StatementRouter {
    private static final String LISTING = "listing";

    private final Engine engine;
    private final Client client;
    private final Variables variables;
    private final EmbeddedSession embedded;
    private final @Nullable DorisRelay relay;
    private final Diagnostics diagnostics;
    private final RunningStatement activity;
    private final ServerListings listings;
    private final Transactions transactions = new Transactions();
    private boolean acceptsRepeats;
    private Consumer<String> jobListener = name -> {};

    StatementRouter(
            Engine engine,
            Client client,
            Variables variables,
            EmbeddedSession embedded,
            @Nullable DorisRelay relay,
            Diagnostics diagnostics,
            RunningStatement activity) {
        this.engine = engine;
        this.client = client;
        this.variables = variables;
        this.embedded = embedded;
        this.relay = relay;
        this.diagnostics = diagnostics;
        this.activity = activity;
        this.listings = new ServerListings(engine, client, variables, diagnostics);
    }

    void acceptRepeats(Consumer<String> listener) {
        acceptsRepeats = true;
        jobListener = listener;
    }

    Transactions transactions() {
        return transactions;
    }

    @Nullable
    String database() {
        return relay == null ? embedded.database() : relay.session().database();
    }

    Result route(String sql) {
        if (relay == null) {
            return route(TokenCursor.of(sql));
        }
        TokenCursor cursor = DorisRelay.tokensOf(sql);
        if (DorisRelay.takes(cursor)) {
            return relayTo(relay, sql, cursor);
        }
        boolean waits = cursor.at("WAIT");
        Result result = route(cursor);
        if (waits) {
            relay.session().catchUp();
        }
        return result;
    }

    private Result relayTo(DorisRelay doris, String sql, TokenCursor cursor) {
        diagnostics.forgetEarlier();
        CreateStatement creation = CreateStatement.parse(cursor, database()).orElse(null);
        if (creation != null && !creation.ifNotExists()) {
            return !acceptsRepeats
                    ? engine.creations().record(creation, () -> doris.execute(sql, cursor))
                    : create(creation, doris::create);
        }
        Result result = doris.execute(sql, cursor);
        if (cursor.at("SET")) {
            try {
                set(cursor);
            } catch (SqlFailure | CdcException onlyInDoris) {
                // The queries that run here follow the variables that they know, such as time_zone.
            }
        }
        return result;
    }

    private Result route(TokenCursor cursor) {
        if (!ServerListings.showsDiagnostics(cursor)) {
            diagnostics.forgetEarlier();
        }
        if (cursor.at("SET")) {
            set(cursor);
        } else if (Transactions.handles(cursor)) {
            transactions.execute(cursor);
        } else if (cursor.accept("KILL")) {
            kill(cursor);
        } else {
            return listings.find(cursor).map(listing -> filter(listing, cursor)).orElseGet(() -> passOn(cursor));
        }
        return Result.Done.OK;
    }

    List<Column> describeQuery(String sql) {
        if (relay != null && DorisRelay.takes(TokenCursor.of(sql))) {
            return List.of();
        }
        BoundQuery query = bind(sql);
        return embedded.describe(query.sql(), query.relations());
    }

    private void set(TokenCursor cursor) {
        boolean wasAutocommit = variables.autocommit();
        variables.setAll(SetStatement.parse(cursor, variables.known(), this::evaluate));
        if (variables.autocommit() && !wasAutocommit) {
            transactions.end();
        }
    }

    private String evaluate(String expression) {
        try (Result.Cursor rows = ((Result.Table) embedded.execute("SELECT " + expression, Map.of())).cursor()) {
            List<? extends @Nullable String> row = rows.next();
            return row == null ? "" : Objects.toString(row.get(0), "");
        }
    }

    private void kill(TokenCursor cursor) {
        boolean onlyQuery = !cursor.accept("CONNECTION") && cursor.accept("QUERY");
        long id = cursor.integer("a connection id");
        cursor.expectEnd();
        engine.kill(client, id, onlyQuery);
    }

    private Result filter(Listing listing, TokenCursor cursor) {
        if (cursor.accept("WHERE")) {
            String condition = cursor.text(cursor.position(), cursor.tokens().size());
            return embedded.execute(
                    "SELECT * FROM " + LISTING + " WHERE " + condition, Map.of(LISTING, listing.toRelation()));
        }
        Listing kept = cursor.accept("LIKE") ? listing.like(cursor.string("a pattern in quotes")) : listing;
        cursor.expectEnd();
        return kept.toResult();
    }

    private Result passOn(TokenCursor cursor) {
        StatementKind kind = StatementKind.of(cursor);
        if (client.isMonitor() && kind != StatementKind.QUERY) {
            throw MonitorRules.denied("run this statement");
        }
        if (kind.mayWrite() && (variables.readOnly() || transactions.isReadOnly())) {
            throw new SqlFailure(
                    SqlError.READ_ONLY_TRANSACTION,
                    "Cannot execute this statement in a READ ONLY transaction. End it, or SET SESSION TRANSACTION READ"
                            + " WRITE.");
        }
        if (kind == StatementKind.QUERY) {
            variables.queryTimeout().ifPresent(activity::limitTo);
            OptionalLong limit = variables.selectLimit();
            boolean limited = limit.isPresent()
                    && StatementKind.outermost(cursor, "LIMIT").isEmpty();
            return runInDatabase(
                    limited ? cursor.text(0, cursor.tokens().size()) + " LIMIT " + limit.getAsLong() : cursor.sql());
        }
        Result result = CreateStatement.parse(cursor, database())
                .map(creation -> create(creation, this::run))
                .orElseGet(() -> run(cursor.sql()));
        CreateStatement.renamedTable(cursor, database()).ifPresent(engine.creations()::forgetTable);
        if (kind == StatementKind.ROW_CHANGE) {
            transactions.recordWrite(variables.autocommit(), diagnostics);
        }
        return result;
    }

    private Result create(CreateStatement creation, Function<String, Result> runner) {
        Result result = Result.Done.OK;
        try {
            result = engine.creations().record(creation, () -> runner.apply(creation.sql()));
        } catch (CdcException e) {
            if (e.code() != ErrorCode.ALREADY_EXISTS || (!acceptsRepeats && !creation.ifNotExists())) {
                throw e;
            }
            if (!creation.ifNotExists() && !engine.creations().wasMadeBy(creation)) {
                throw new SqlFailure(
                        SqlError.ALREADY_EXISTS,
                        ("The %s exists already, and was made by a different statement. Restore that statement, drop"
                                        + " the %s first, or use another name or data folder.")
                                .formatted(
                                        creation.describeObject(),
                                        creation.kind().name().toLowerCase(Locale.ROOT)));
            }
        }
        if (creation.kind() == CreateStatement.Kind.JOB) {
            jobListener.accept(creation.name().get(0));
        }
        return result;
    }

    private Result run(String sql) {
        return engine.scheduler()
                .execute(sql, client.account().user(), database())
                .orElseGet(() -> runInDatabase(sql));
    }

    private Result runInDatabase(String sql) {
        BoundQuery query = bind(sql);
        Supplier<Result> statement = () -> embedded.execute(query.sql(), query.relations());
        return relay == null ? statement.get() : DorisRelay.withoutTables(sql, statement);
    }

    private BoundQuery bind(String sql) {
        if (client.isMonitor()) {
            MonitorRules.refuseSourceReads(TokenCursor.of(sql));
        }
        BoundQuery query = engine.scheduler().bind(sql, database());
        activity.attach(query);
        return query;
    }
}
