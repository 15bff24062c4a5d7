package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One client's statements against the embedded tables. Each commits by itself. One thread at a time, but for {@link #cancel}. */
public final class EmbeddedSession implements AutoCloseable {
    private final Catalog catalog;
    private final EngineConnection connection;
    private final SessionSettings settings;
    private volatile @Nullable String database;

    EmbeddedSession(Catalog catalog, EngineConnection connection, SessionSettings settings) {
        this.catalog = catalog;
        this.connection = connection;
        this.settings = settings;
    }

    /**
     * Runs one statement. A result set must be closed before the next one; closing it also closes the relations read.
     *
     * @param relations read where the statement names one of their keys as a table, without a database
     */
    public Result execute(String sql, Map<String, Relation> relations) {
        TokenCursor tokens = TokenCursor.of(sql);
        return catalog.overlays().reading(() -> dispatch(begin(relations), tokens));
    }

    private Result dispatch(Scope scope, TokenCursor tokens) {
        if (isQuery(tokens)) {
            return scope.select(Clauses.rest(tokens));
        }
        if (isListing(tokens)) {
            return new ShowStatements(scope, tokens).run();
        }
        if (tokens.accept("USE")) {
            String name = Scope.databaseName(tokens);
            tokens.expectEnd();
            use(name);
            return Result.Done.OK;
        }
        if (tokens.accept("INSERT")) {
            return new InsertStatement(scope, tokens).run();
        }
        if (tokens.accept("UPDATE")) {
            return new RowStatements(scope, tokens).update();
        }
        if (tokens.accept("DELETE")) {
            return new RowStatements(scope, tokens).delete();
        }
        return new SchemaStatements(scope, tokens).run();
    }

    /** The columns that the statement would give, or none if it has no result set. Reads no relation. */
    public List<Column> describe(String sql, Map<String, Relation> relations) {
        TokenCursor tokens = TokenCursor.of(sql);
        Scope scope = begin(relations);
        if (isQuery(tokens)) {
            return scope.dialect().query(Clauses.rest(tokens)).columns();
        }
        if (isListing(tokens)) {
            Result.Table listing = new ShowStatements(scope, tokens).run();
            listing.cursor().close();
            return listing.columns();
        }
        return List.of();
    }

    public @Nullable String database() {
        return database;
    }

    public void use(String name) {
        if (InformationSchema.isNamed(name)) {
            database = InformationSchema.NAME;
        } else {
            catalog.requireDatabase(name);
            database = name;
        }
    }

    /** Makes the running statement or the open result set fail, and closes the relations that it reads. */
    public void cancel() {
        connection.cancel();
    }

    @Override
    public void close() {
        connection.close();
    }

    private Scope begin(Map<String, Relation> relations) {
        connection.renew();
        connection.reset();
        connection.passRowsOnPromptly(!relations.isEmpty());
        return new Scope(catalog, connection, settings, database, relations);
    }

    static boolean isQuery(TokenCursor tokens) {
        return tokens.at("SELECT") || tokens.at("WITH") || tokens.at("(");
    }

    private static boolean isListing(TokenCursor tokens) {
        return tokens.at("SHOW") || tokens.at("DESC") || tokens.at("DESCRIBE");
    }
}
