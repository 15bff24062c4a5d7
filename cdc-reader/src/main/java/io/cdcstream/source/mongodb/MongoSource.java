package io.cdcstream.source.mongodb;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.Findings;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.TableScanner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** One replica set of MongoDB. */
public final class MongoSource implements Source {
    private static final Duration VISIBILITY_POLL = Duration.ofMillis(20);

    private final Server server;
    private final Catalog catalog;
    private volatile boolean awaitsMajority;

    public MongoSource(SourceConfig.Mongo config) {
        this.server = new Server(config);
        this.catalog = new Catalog(server);
    }

    @Override
    public TableSchema describe(TableId table) {
        return describeAll(List.of(table)).get(0);
    }

    @Override
    public List<TableSchema> describeAll(List<TableId> tables) {
        return catalog.describe(tables);
    }

    @Override
    public List<TableId> tables(Predicate<String> namespaces) {
        return catalog.tables(namespaces);
    }

    @Override
    public Findings check(ReadRequest request) {
        return new Checks(server, request.tables()).run(request.offset());
    }

    /** The position comes first, so that the stream has any drop that the description misses. */
    @Override
    public Checkpoint start(ReadRequest request) {
        Member member = Member.ask(server);
        StartOffset offset = request.offset();
        Position position = offset.readsLog() ? new Oplog(server).start(offset, member) : null;
        return Checkpoint.first(Oplog.identity(member), position, describeAll(request.tables()), offset.copiesTables());
    }

    @Override
    public Findings checkJoining(List<TableId> tables) {
        return new Checks(server, tables).run(StartOffset.Keyword.INITIAL);
    }

    @Override
    public List<Checkpoint.Table> join(List<TableId> tables) {
        Map<String, String> now = logEnd().fields();
        return describeAll(tables).stream()
                .map(schema -> new Checkpoint.Table(schema, Checkpoint.Copy.NOT_STARTED, now))
                .toList();
    }

    @Override
    public void release() {}

    @Override
    public LogPoint logEnd() {
        return Member.ask(server).end();
    }

    @Override
    public LogPoint locate(Position position) {
        return StreamPoint.of(position.boundary());
    }

    /** The oplog is addressed by time, and only a scan could tell the size of a part. */
    @Override
    public long bytesAfter(LogPoint point) {
        return -1;
    }

    @Override
    public Optional<String> obstacle() {
        return awaitsMajority
                ? Optional.of("The snapshot waits for a majority of the replica set to have the writes before it.")
                : Optional.empty();
    }

    @Override
    public void awaitVisible(LogPoint point) throws InterruptedException {
        try {
            while (!Member.ask(server).majorityEnd().reaches(point)) {
                awaitsMajority = true;
                Thread.sleep(VISIBILITY_POLL.toMillis());
            }
        } finally {
            awaitsMajority = false;
        }
    }

    @Override
    public long estimateRows(TableId table) {
        return server.run(table.namespace(), new BsonDocument("count", new BsonString(table.name())))
                .getNumber("n")
                .longValue();
    }

    @Override
    public Optional<Splitter> splitter(TableSchema table, int rowsPerSplit) {
        return Optional.empty();
    }

    @Override
    public TableScanner scanner(TableSchema table) {
        return new IdScanner(server, table);
    }

    @Override
    public LogReader logReader(Checkpoint from, LogReader.Options options) {
        return new StreamReader(server, from, options);
    }

    @Override
    public void close() {
        server.close();
    }
}
