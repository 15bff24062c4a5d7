package io.cdcstream.server.session;

import io.cdcstream.error.CdcException;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CREATE statement and the object that it names.
 *
 * @param name the parts that identify the object, outermost first
 * @param sql without IF NOT EXISTS, so that its success shows that it made the object
 * @param content what two statements must share to count as identical
 */
record CreateStatement(Kind kind, List<String> name, boolean ifNotExists, String sql, List<String> content) {
    enum Kind {
        DATABASE,
        TABLE,
        JOB,
        FILE
    }

    /** Empty for other statements, and for malformed ones, which their own parser explains better. */
    static Optional<CreateStatement> parse(TokenCursor cursor, @Nullable String database) {
        try {
            return Optional.ofNullable(cursor.accept("CREATE") ? read(cursor, Objects.toString(database, "")) : null);
        } catch (CdcException malformed) {
            return Optional.empty();
        } finally {
            cursor.seek(0);
        }
    }

    /** The new name, if this statement, which has succeeded, renamed a table. */
    static Optional<List<String>> renamedTable(TokenCursor cursor, @Nullable String database) {
        if (!cursor.accept("ALTER", "TABLE")) {
            return Optional.empty();
        }
        List<String> old = tableName(cursor, Objects.toString(database, ""));
        while (!cursor.atEnd()) {
            if (cursor.next().is("RENAME") && !cursor.at("COLUMN")) {
                cursor.accept("TO");
                return Optional.of(List.of(old.get(0), cursor.peek().value()));
            }
        }
        return Optional.empty();
    }

    private static @Nullable CreateStatement read(TokenCursor cursor, String database) {
        Kind kind = cursor.accept("SCHEMA")
                ? Kind.DATABASE
                : Arrays.stream(Kind.values())
                        .filter(candidate -> cursor.accept(candidate.name()))
                        .findFirst()
                        .orElse(null);
        if (kind == null) {
            return null;
        }
        int afterKind = cursor.position();
        boolean ifNotExists = (kind == Kind.DATABASE || kind == Kind.TABLE) && cursor.accept("IF", "NOT", "EXISTS");
        List<Token> rest =
                cursor.tokens().subList(cursor.position(), cursor.tokens().size());
        List<String> name = switch (kind) {
            case DATABASE, JOB -> List.of(cursor.nameOrString("a name"));
            case TABLE -> tableName(cursor, database);
            case FILE -> fileName(cursor, database);
        };
        // The current database decides what a job's unqualified names mean.
        List<String> content = Stream.concat(
                        Stream.of(kind == Kind.JOB ? database : ""),
                        rest.stream().map(Token::text))
                .toList();
        String sql = ifNotExists ? blank(cursor, afterKind, afterKind + 2) : cursor.sql();
        return new CreateStatement(kind, name, ifNotExists, sql, content);
    }

    /** Keeps the line breaks, which errors count. */
    private static String blank(TokenCursor cursor, int firstToken, int lastToken) {
        int start = cursor.tokens().get(firstToken).start();
        int end = cursor.tokens().get(lastToken).end();
        String sql = cursor.sql();
        return sql.substring(0, start) + sql.substring(start, end).replaceAll("[^\r\n]", " ") + sql.substring(end);
    }

    private static List<String> tableName(TokenCursor cursor, String database) {
        List<String> parts = new ArrayList<>(List.of(database));
        do {
            parts.add(cursor.name("a table name"));
        } while (cursor.accept("."));
        return parts.subList(parts.size() - 2, parts.size());
    }

    private static List<String> fileName(TokenCursor cursor, String database) {
        String file = cursor.nameOrString("a file name");
        String owner = cursor.accept("IN") || cursor.accept("FROM") ? cursor.name("a database") : database;
        cursor.expect("PROPERTIES");
        String catalog = cursor.properties().stream()
                .filter(property -> property.getKey().strip().equalsIgnoreCase("catalog"))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
        return List.of(owner, catalog, file);
    }

    String describeObject() {
        return kind.name().toLowerCase(Locale.ROOT) + " " + String.join(".", name);
    }

    /** Leaves the statement out, since it may hold a password. */
    @Override
    public String toString() {
        return "CREATE " + describeObject();
    }
}
