package io.cdcstream.source.mongodb;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/** Finds all that rules a read out, by asking the server for what the read would ask. */
final class Checks {
    private final Server server;
    private final Catalog catalog;
    private final List<TableId> tables;
    private final String address;
    private final List<Problem> problems = new ArrayList<>();

    Checks(Server server, List<TableId> tables) {
        this.server = server;
        this.catalog = new Catalog(server);
        this.tables = tables;
        this.address = server.config().address();
    }

    Findings run(StartOffset offset) {
        Member member = Member.ask(server);
        checkServer(member);
        if (problems.isEmpty()) {
            Catalog.namesByDatabase(tables).keySet().forEach(this::checkDatabase);
        }
        if (problems.isEmpty() && offset.readsLog()) {
            checkStream(offset);
        }
        List<String> steps = offset.readsLog()
                ? List.of("Read one change stream of the replica set %s. Nothing is created on the source."
                        .formatted(member.replicaSet()))
                : List.of();
        return new Findings(List.copyOf(problems), List.of(), List.of(grant()), steps);
    }

    private void checkServer(Member member) {
        if (!member.isSupported()) {
            refuse("MongoDB at %s is older than 6.0.", "Upgrade it to 6.0 or later.");
        }
        if (member.isRouter() || isShard()) {
            refuse(
                    "MongoDB at %s belongs to a sharded cluster, where _id need not be unique and documents move unlogged.",
                    "Only a replica set that is no shard can be read.");
        } else if (!member.hasOplog()) {
            refuse(
                    "MongoDB at %s is not a member of a replica set, so it logs no changes.",
                    "Start it with --replSet rs0 and run rs.initiate() once; one member is enough.");
        }
    }

    private boolean isShard() {
        BsonDocument find = BsonDocument.parse("{find: 'system.version', filter: {_id: 'shardIdentity'}}");
        return !server.listIfAllowed(Server.ADMIN, find).orElse(List.of()).isEmpty();
    }

    private void checkDatabase(String database) {
        List<TableId> own = tables.stream()
                .filter(table -> table.namespace().equals(database))
                .toList();
        if (!database.matches("[^/\\\\. \"$\\x00]{1,63}")) {
            problems.add(new Problem(
                    "%s cannot be the name of a database in MongoDB.".formatted(ExtendedJson.quote(database)),
                    "Give the database's name alone."));
            return;
        }
        unlessForbidden("read the database " + database, () -> {
            Map<TableId, Catalog.Listed> found = catalog.find(own);
            own.forEach(table -> checkCollection(table, found.get(table)));
        });
    }

    private void checkCollection(TableId table, Catalog.@Nullable Listed found) {
        if (Catalog.isSystem(table)) {
            problems.add(new Problem(
                    "%s belongs to MongoDB itself, and change streams leave it out.".formatted(table),
                    "Name a collection of your own."));
        } else if (found == null) {
            problems.add(catalog.missing(table));
        } else if (found.type().equals("view")) {
            problems.add(new Problem(
                    "%s is a view, which has no changes of its own.".formatted(table),
                    "Name the collection that it is defined on."));
        } else if (!found.isOrdinary()) {
            problems.add(new Problem(
                    "%s is a time series collection, for which MongoDB has no change stream.".formatted(table),
                    "Name an ordinary collection."));
        } else {
            server.list(
                    table.namespace(),
                    BsonDocument.parse("{find: '', limit: 1, projection: {_id: 1}}")
                            .append("find", new BsonString(table.name())));
        }
    }

    private void checkStream(StartOffset offset) {
        unlessForbidden(
                "open a change stream",
                () -> ChangeStream.tryFrom(server, tables, Member.ask(server).end()));
        if (problems.isEmpty() && offset == StartOffset.Keyword.EARLIEST) {
            unlessForbidden("read the oplog, whose beginning the offset earliest is", new Oplog(server)::earliest);
        }
    }

    private void unlessForbidden(String what, Runnable trial) {
        try {
            trial.run();
        } catch (CdcException e) {
            if (MongoErrors.codeOf(e) != MongoErrors.UNAUTHORIZED) {
                throw e;
            }
            String user = server.config().user();
            problems.add(
                    user.isEmpty()
                            ? new Problem(
                                    "MongoDB at %s asks for a login to %s.".formatted(address, what),
                                    "Give user and password.")
                            : new Problem("The account %s may not %s.".formatted(user, what), "Run " + grant()));
        }
    }

    private String grant() {
        SourceConfig.Mongo config = server.config();
        String database = ChangeStream.onlyDatabase(config, tables);
        return "db.getSiblingDB(%s).grantRolesToUser(%s, [{role: %s}, {role: \"read\", db: \"local\"}])"
                .formatted(
                        ExtendedJson.quote(server.authSource()),
                        ExtendedJson.quote(config.user()),
                        database == null
                                ? "\"readAnyDatabase\", db: \"admin\""
                                : "\"read\", db: " + ExtendedJson.quote(database));
    }

    private void refuse(String cause, String fix) {
        problems.add(new Problem(cause.formatted(address), fix));
    }
}
