package io.cdcstream.job.state;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.JobBody;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What CREATE JOB said and settled. A stored format.
 *
 * @param database the one that was current
 * @param targetDatabase empty for a feed, as {@code database} then may be
 * @param sql what follows ON STREAMING and its comment, without DO. It holds the source's password
 */
public record JobDefinition(
        long id,
        String name,
        String definer,
        long createdMillis,
        String comment,
        Map<String, String> properties,
        String database,
        String targetDatabase,
        String sql,
        String zone,
        long serverId) {

    public InsertStatement insert() {
        return InsertStatement.parse(TokenCursor.of(sql)).inDatabase(database);
    }

    public JobDefinition amended(String newComment, Map<String, String> newProperties, String newSql) {
        return new JobDefinition(
                id,
                name,
                definer,
                createdMillis,
                newComment,
                newProperties,
                database,
                targetDatabase,
                newSql,
                zone,
                serverId);
    }

    public JobDefinition withServerId(long newId) {
        return new JobDefinition(
                id, name, definer, createdMillis, comment, properties, database, targetDatabase, sql, zone, newId);
    }

    /** The statement that would create the job as it is now, with its passwords masked. */
    public String toSql() {
        String listed = properties.entrySet().stream()
                .map(property -> Quoting.string(property.getKey()) + " = " + Quoting.string(property.getValue()))
                .collect(joining(", ", "PROPERTIES (", ")\n"));
        return "CREATE JOB %s\n%sON STREAMING\n%s%s%s"
                .formatted(
                        Quoting.name(name),
                        properties.isEmpty() ? "" : listed,
                        comment.isEmpty() ? "" : "COMMENT " + Quoting.string(comment) + "\n",
                        JobBody.parse(sql) instanceof InsertStatement ? "DO " : "",
                        Masking.statement(sql));
    }

    /** The statement that copies this table of the job again. */
    public String resyncSql(TableId table) {
        return "RESYNC JOB %s TABLE %s.%s"
                .formatted(Quoting.name(name), Quoting.name(table.namespace()), Quoting.name(table.name()));
    }

    public boolean isFeed() {
        return targetDatabase.isEmpty()
                && JobBody.parse(sql) instanceof FromTo fromTo
                && fromTo.to() instanceof FromTo.ToRocketMq;
    }

    public ZoneId zoneId() {
        return ZoneId.of(zone);
    }

    /** Where its certificate is looked for. */
    public List<String> databases() {
        return Stream.of(database, targetDatabase)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    @Override
    public String toString() {
        return "job " + name;
    }
}
