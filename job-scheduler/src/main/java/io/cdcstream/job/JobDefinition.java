package io.cdcstream.job;

import io.cdcstream.sql.TableName;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.InsertStatement;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/**
 * What CREATE JOB said and settled. A stored format.
 *
 * @param database the one that was current
 * @param insertSql holds the source's password
 */
record JobDefinition(
        long id,
        String name,
        String definer,
        long createdMillis,
        String comment,
        Map<String, String> properties,
        String database,
        String targetDatabase,
        String insertSql,
        String zone,
        long serverId) {

    InsertStatement insert() {
        return InsertStatement.parse(TokenCursor.of(insertSql)).inDatabase(database);
    }

    Arguments arguments() {
        return Arguments.parse(insert().arguments(), Arguments.Use.JOB, new Report());
    }

    TableName target() {
        return new TableName(targetDatabase, insert().table());
    }

    ZoneId zoneId() {
        return ZoneId.of(zone);
    }

    /** Where its certificate is looked for. */
    List<String> databases() {
        return List.of(database, targetDatabase);
    }

    @Override
    public String toString() {
        return "job " + name;
    }
}
