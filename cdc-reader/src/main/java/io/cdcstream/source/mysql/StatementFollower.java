package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import java.util.Optional;
import java.util.function.Predicate;

/** Carries over what a logged statement does to the captured tables, or stops ahead of it. */
final class StatementFollower {
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final IndirectWrites indirectWrites;
    private final Delivery delivery;
    private final Predicate<TableId> copying;

    StatementFollower(MySqlServer server, Delivery delivery, Predicate<TableId> copying) {
        this.copying = copying;
        this.server = server;
        this.catalog = new MySqlCatalog(server);
        this.indirectWrites = new IndirectWrites(server);
        this.delivery = delivery;
    }

    void follow(LoggedStatement statement) throws InterruptedException {
        Optional<Writes> writes = Writes.of(statement);
        if (writes.isEmpty()) {
            indirectWrites.forget();
        }
        for (TableSchema table : delivery.tables().schemas()) {
            follow(statement, table);
            if (writes.isPresent()) {
                followIndirectly(statement, writes.get(), table);
            }
        }
    }

    private void follow(LoggedStatement statement, TableSchema table) throws InterruptedException {
        switch (StatementEffect.of(statement, table).kind()) {
            case NONE -> {}
            case TRUNCATE -> delivery.truncate(table.id());
            case ADD_CASCADE -> delivery.changeSchema(withCascades(table, statement), statement.sql());
            case ALTER_COLUMNS -> alter(table, statement);
            case REPLACE ->
                throw Stops.cannotFollow("The table %s was dropped, renamed or replaced by \"%s\"."
                        .formatted(table.id(), statement.excerpt()));
            case UNLOGGED_CHANGE ->
                throw Stops.cannotFollow("\"%s\" can change the rows or the key of %s without logging rows."
                        .formatted(statement.excerpt(), table.id()));
            case STATEMENT_FORMAT -> throw loggedAsStatement(table.id(), "");
        }
    }

    private void alter(TableSchema table, LoggedStatement statement) throws InterruptedException {
        AlterFollower.Altered altered = AlterFollower.apply(catalog, table, statement);
        if (altered.mayReorderKey() && copying.test(table.id())) {
            throw Stops.cannotFollow(
                    "\"%s\" may have changed the order of the key of %s, by which the copy under way keeps its place."
                            .formatted(statement.excerpt(), table.id()));
        }
        delivery.changeSchema(withCascades(altered.schema(), statement), statement.sql());
    }

    private TableSchema withCascades(TableSchema table, LoggedStatement statement) {
        TableSchema warned = table;
        for (Problem cascade : Cascades.declaredIn(statement, table.id(), server)) {
            warned = warned.withWarning(cascade.cause(), cascade.toString());
        }
        return warned;
    }

    private void followIndirectly(LoggedStatement statement, Writes writes, TableSchema table)
            throws InterruptedException {
        if (!statement.mayUse(table.id().namespace()) || writes.isHousekeeping()) {
            return;
        }
        Optional<TableId> way = indirectWrites.wayTo(table, writes);
        if (way.isPresent()) {
            throw loggedAsStatement(table.id(), " It can reach the table through %s.".formatted(way.get()));
        }
        if (!indirectWrites.seesAll()) {
            String warning = ("A session with binlog_format=STATEMENT wrote to another table, which may have changed %s"
                            + " through a trigger, view or function that the account cannot see. VERIFY JOB tells whether"
                            + " it did, and RESYNC JOB ends this warning. Use binlog_format=ROW, or grant SELECT, SHOW VIEW, TRIGGER ON *.*.")
                    .formatted(table.id());
            delivery.changeSchema(delivery.tables().schema(table.id()).withWarning("statement", warning), "");
        }
    }

    private CdcException loggedAsStatement(TableId table, String detail) {
        return Stops.loggedWrongly(
                "A change of %s after %s was logged as a statement, not as rows.%s"
                        .formatted(table, delivery.walker().boundary(), detail),
                "binlog_format=ROW");
    }
}
