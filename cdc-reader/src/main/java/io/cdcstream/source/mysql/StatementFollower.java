package io.cdcstream.source.mysql;

import io.cdcstream.change.Entry.TableLost.How;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Carries over what a logged statement does to the captured tables, or stops ahead of it. */
final class StatementFollower {
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final IndirectWrites indirectWrites;
    private final Delivery delivery;
    private final CapturedTables tables;
    private final Predicate<TableId> copying;
    private final Set<TableId> warned = new HashSet<>();

    StatementFollower(MySqlServer server, Delivery delivery, Predicate<TableId> copying) {
        this.copying = copying;
        this.server = server;
        this.catalog = new MySqlCatalog(server);
        this.indirectWrites = new IndirectWrites(server);
        this.delivery = delivery;
        this.tables = delivery.tables();
    }

    void follow(LoggedStatement statement) throws InterruptedException {
        Optional<Writes> writes = Writes.of(statement);
        if (writes.isEmpty()) {
            indirectWrites.forget();
        }
        for (TableSchema table : tables.index().mentionedIn(statement)) {
            if (!tables.isJoining(table.id())) {
                follow(statement, table);
            }
        }
        if (writes.isPresent() && !writes.get().isHousekeeping()) {
            followIndirectly(statement, writes.get());
        }
    }

    private void follow(LoggedStatement statement, TableSchema table) throws InterruptedException {
        switch (StatementEffect.of(statement, table)) {
            case NONE -> {}
            case TRUNCATE -> delivery.truncate(table.id());
            case ADD_CASCADE -> delivery.changeSchema(withCascades(table, statement), statement.sql());
            case ALTER_COLUMNS -> alter(table, statement);
            case RENAME -> replaced(table.id(), How.RENAMED, statement);
            case DROP -> replaced(table.id(), How.DROPPED, statement);
            case UNLOGGED_CHANGE ->
                delivery.lose(
                        table.id(),
                        How.CHANGED,
                        Stops.cannotFollow("\"%s\" can change the rows or the key of %s without logging rows."
                                .formatted(statement.excerpt(), table.id())));
            case STATEMENT_FORMAT -> throw loggedAsStatement(table.id(), "");
        }
    }

    private void replaced(TableId table, How how, LoggedStatement statement) throws InterruptedException {
        delivery.lose(
                table,
                how,
                Stops.cannotFollow("The table %s was dropped, renamed or replaced by \"%s\"."
                        .formatted(table, statement.excerpt())));
    }

    private void alter(TableSchema table, LoggedStatement statement) throws InterruptedException {
        AlterFollower.Altered altered;
        try {
            altered = AlterFollower.apply(catalog, table, statement);
        } catch (CdcException e) {
            if (e.code() != ErrorCode.UNSUPPORTED_CHANGE) {
                throw e;
            }
            delivery.lose(table.id(), How.CHANGED, e);
            return;
        }
        if (altered.mayReorderKey() && copying.test(table.id())) {
            delivery.lose(
                    table.id(),
                    How.CHANGED,
                    Stops.cannotFollow(
                            "\"%s\" may have changed the order of the key of %s, by which the copy under way keeps its place."
                                    .formatted(statement.excerpt(), table.id())));
        } else {
            delivery.changeSchema(withCascades(altered.schema(), statement), statement.sql());
        }
    }

    private TableSchema withCascades(TableSchema table, LoggedStatement statement) {
        TableSchema warned = table;
        for (Problem cascade : Cascades.declaredIn(statement, table.id(), server)) {
            warned = warned.withWarning(cascade.cause(), cascade.toString());
        }
        return warned;
    }

    private void followIndirectly(LoggedStatement statement, Writes writes) throws InterruptedException {
        List<TableSchema> exposed = tables.index().all().stream()
                .filter(table -> statement.mayUse(table.id().namespace()) && !tables.isJoining(table.id()))
                .toList();
        if (exposed.isEmpty()) {
            return;
        }
        indirectWrites
                .reachedBy(writes)
                .forEach((target, way) -> tables.index()
                        .find(target)
                        .filter(exposed::contains)
                        .ifPresent(table -> {
                            throw loggedAsStatement(table.id(), " It can reach the table through %s.".formatted(way));
                        }));
        if (indirectWrites.seesAll()) {
            return;
        }
        for (TableSchema table : exposed) {
            if (warned.add(table.id())) {
                String warning =
                        ("A session with binlog_format=STATEMENT wrote to another table, which may have changed %s"
                                        + " through a trigger, view or function that the account cannot see. VERIFY JOB tells whether"
                                        + " it did, and RESYNC JOB ends this warning. Use binlog_format=ROW, or grant SELECT, SHOW VIEW, TRIGGER ON *.*.")
                                .formatted(table.id());
                delivery.changeSchema(table.withWarning("statement", warning), "");
            }
        }
    }

    private CdcException loggedAsStatement(TableId table, String detail) {
        return Stops.loggedWrongly(
                "A change of %s after %s was logged as a statement, not as rows.%s"
                        .formatted(table, delivery.walker().boundary(), detail),
                "binlog_format=ROW");
    }
}
