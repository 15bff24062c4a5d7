package io.cdcstream.source.mongodb;

import static java.util.stream.Collectors.toCollection;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Timestamps;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;

/** Finds where in the oplog an offset lies, and whether a checkpoint points into this oplog at all. */
final class Oplog {
    private static final String LOCAL = "local";

    private final Server server;

    Oplog(Server server) {
        this.server = server;
    }

    static String identity(Member member) {
        return "mongodb:" + member.replicaSet();
    }

    Position start(StartOffset offset, Member member) {
        if (!(offset instanceof StartOffset.At at)) {
            return new Position((offset == StartOffset.Keyword.EARLIEST ? earliest() : member.end()).fields(), 0);
        }
        Map<String, String> fields = at.position().boundary();
        StreamPoint point =
                fields.keySet().equals(Set.of(Timestamps.FIELD)) ? at(fields, member) : StreamPoint.of(fields);
        if (!member.end().reaches(point)) {
            throw inFuture(point.toString(), member);
        }
        try {
            ChangeStream.tryFrom(server, List.of(), point);
        } catch (CdcException e) {
            throw e.code() != ErrorCode.POSITION_LOST
                    ? e
                    : new CdcException(
                            e.code(),
                            "Incorrect offset: the oplog no longer reaches back to %s.".formatted(point),
                            "Give a later offset, or use \"initial\".",
                            e);
        }
        return new Position(point.fields(), at.position().consumed());
    }

    /** Cluster times count whole seconds, so the changes of the time's second are all read. */
    private StreamPoint at(Map<String, String> fields, Member member) {
        Instant time = Timestamps.parse(fields, server.config().zone());
        if (time.isAfter(member.clock().plus(Timestamps.CLOCK_SKEW))) {
            throw inFuture(time.toString(), member);
        }
        StreamPoint point = StreamPoint.after(Math.max(1, time.getEpochSecond()) << 32);
        return point.reaches(member.end()) ? member.end() : point;
    }

    private static CdcException inFuture(String offset, Member member) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "Incorrect offset: %s is in the future, as the source's clock shows %s."
                        .formatted(offset, member.clock()),
                "Check the time zone and the server, or use \"latest\".");
    }

    StreamPoint earliest() {
        return StreamPoint.after(timeOf(server.list(LOCAL, first(new BsonDocument()))));
    }

    /** Throws if reading on from the checkpoint would leave a gap, or mix two histories. */
    void requireHolds(Checkpoint from, StreamPoint start) {
        Member member = Member.ask(server);
        StreamPoint end = member.end();
        if (!identity(member).equals(from.sourceIdentity())) {
            throw otherHistory("is the replica set %s, but the position is from %s"
                    .formatted(member.replicaSet(), from.sourceIdentity().replaceFirst("^mongodb:", "")));
        }
        if (!end.reaches(start) && !member.isPrimary()) {
            throw MongoErrors.unavailable(server.config(), "this secondary has yet to reach " + start, null);
        }
        if (!end.reaches(start) || lacksEntryAt(start)) {
            throw otherHistory("has nothing at %s in its oplog".formatted(start));
        }
        ChangeStream.tryFrom(server, List.of(), start);
        requireLossLogged(from, start);
    }

    /** The token of a point that a reader reached names an entry. Only an account that may read the oplog can tell. */
    private boolean lacksEntryAt(StreamPoint start) {
        String token = start.token();
        if (token == null || start.needsToken()) {
            return false;
        }
        long time = StreamPoint.timeOf(token);
        BsonDocument from = new BsonDocument("ts", new BsonDocument("$gte", new BsonTimestamp(time)));
        // In this order, an entry that has merely aged out is never taken for one that was not there.
        return server.listIfAllowed(LOCAL, first(from))
                        .filter(found -> timeOf(found) != time)
                        .isPresent()
                && StreamPoint.before(time).reaches(earliest());
    }

    /** A collection that is not the one we knew was dropped or renamed since the position, or this is another server. */
    private void requireLossLogged(Checkpoint from, StreamPoint start) {
        Set<TableId> gone = new Catalog(server)
                .gone(from.tables().stream().map(Checkpoint.Table::schema).toList()).stream()
                        .map(TableSchema::id)
                        .collect(toCollection(LinkedHashSet::new));
        if (gone.isEmpty()) {
            return;
        }
        StreamPoint end = Member.ask(server).end();
        try (ChangeStream stream =
                new ChangeStream(server, List.copyOf(gone), StreamPoint.before(start.next()), false)) {
            while (!gone.isEmpty() && !stream.passed().reaches(end)) {
                stream.next(false).forEach(event -> event.losses().forEach(lost -> gone.remove(lost.table())));
            }
        }
        if (!gone.isEmpty()) {
            throw otherHistory("does not have the collection that was read as %s, and logged no drop or rename of it"
                    .formatted(gone.iterator().next()));
        }
    }

    private CdcException otherHistory(String sign) {
        return new CdcException(
                ErrorCode.POSITION_LOST,
                "MongoDB at %s %s: it is another replica set, or was restored from a backup."
                        .formatted(server.config().address(), sign),
                "Point the job at the replica set that it read before. Or else: " + MongoErrors.COPY_AGAIN);
    }

    private static BsonDocument first(BsonDocument filter) {
        return BsonDocument.parse("{find: 'oplog.rs', limit: 1, projection: {ts: 1}}")
                .append("filter", filter);
    }

    private static long timeOf(List<RawBsonDocument> entries) {
        return entries.get(0).getTimestamp("ts").getValue();
    }
}
