package io.cdcstream.source.mysql;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.TableScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A MySQL or MariaDB server. Reading it creates nothing there and takes no lock. */
public final class MySqlSource implements Source {
    private final long serverId;
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final StartFinder starts;
    /** Finding a past offset reads the log to its end, so {@link #start} reuses what {@link #check} found. */
    private final Map<ReadRequest, Checkpoint> foundByCheck = new ConcurrentHashMap<>();

    public MySqlSource(SourceConfig.MySql config) {
        serverId = config.serverId();
        server = new MySqlServer(config.endpoint());
        catalog = new MySqlCatalog(server);
        starts = new StartFinder(server, catalog);
    }

    @Override
    public TableSchema describe(TableId table) {
        return catalog.describe(table);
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
    public Findings checkJoining(List<TableId> tables) {
        String account = account();
        List<Problem> problems = new ArrayList<>(BinlogChecks.filtered(server, tables));
        List<Problem> warnings = new ArrayList<>();
        new TableChecks(server, catalog, account, problems, warnings).run(tables, true, null);
        return new Findings(problems, warnings, TableChecks.grants(tables, account), List.of());
    }

    @Override
    public List<Checkpoint.Table> join(List<TableId> tables) {
        return starts.join(tables);
    }

    @Override
    public Findings check(ReadRequest request) {
        StartOffset offset = request.offset();
        String account = account();
        List<Problem> problems = new ArrayList<>();
        List<Problem> warnings = new ArrayList<>();
        List<String> grants = new ArrayList<>();
        List<String> steps = new ArrayList<>();
        if (offset.readsLog()) {
            BinlogChecks checks = new BinlogChecks(server, account, problems, warnings);
            checks.run(request.tables(), serverId);
            grants.add(checks.grant());
            steps.add("Read the binlog of %s as the replica %d."
                    .formatted(server.endpoint().address(), serverId));
        }
        new TableChecks(server, catalog, account, problems, warnings)
                .run(request.tables(), offset.readsLog(), request.splitKey());
        grants.addAll(TableChecks.grants(request.tables(), account));
        steps.add("Create nothing on the source, and take no lock.");
        try {
            if (offset instanceof StartOffset.At given) {
                starts.checkForm(given.position());
            }
            if (problems.isEmpty() && (offset instanceof StartOffset.At || offset == StartOffset.Keyword.EARLIEST)) {
                foundByCheck.put(request, starts.find(request));
            }
        } catch (CdcException e) {
            problems.add(new Problem(e.getMessage(), ""));
        }
        return new Findings(problems, warnings, grants, steps);
    }

    @Override
    public Checkpoint start(ReadRequest request) {
        Checkpoint found = foundByCheck.remove(request);
        return found != null ? found : starts.find(request);
    }

    @Override
    public void release() {
        // Nothing was created.
    }

    @Override
    public LogPoint logEnd() {
        return server.logEnd();
    }

    @Override
    public LogPoint locate(Position position) {
        return BinlogPoint.parse(position.boundary());
    }

    @Override
    public long bytesAfter(LogPoint point) {
        BinlogPoint from = (BinlogPoint) point;
        List<MySqlServer.LogFile> files = server.logFiles();
        if (!from.sharesLogWith(new BinlogPoint(files.get(0).name(), 0, null).on(server.identity()))) {
            return -1;
        }
        long fromStartOfFile = files.stream()
                .filter(file -> BinlogPoint.fileNumber(file.name()) >= BinlogPoint.fileNumber(from.file()))
                .mapToLong(MySqlServer.LogFile::size)
                .sum();
        return Math.max(0, fromStartOfFile - from.offset());
    }

    @Override
    public void awaitVisible(LogPoint point) throws InterruptedException {
        GtidSet gtids = ((BinlogPoint) point).gtids();
        if (gtids != null) {
            Visibility.await(server, gtids);
        } else {
            Visibility.awaitCommitting(server);
        }
    }

    @Override
    public long estimateRows(TableId table) {
        return catalog.info(table).estimatedRows();
    }

    @Override
    public Optional<Splitter> splitter(TableSchema table, int rowsPerSplit) {
        return FlinkSplitter.suits(table, estimateRows(table.id()), rowsPerSplit)
                ? Optional.of(new FlinkSplitter(server, table, rowsPerSplit))
                : Optional.empty();
    }

    @Override
    public TableScanner scanner(TableSchema table) {
        return new MySqlScanner(server, table, BinlogEvent.MAX_BYTES);
    }

    @Override
    public LogReader logReader(Checkpoint from, LogReader.Options options) {
        return new BinlogReader(server, serverId, from, options);
    }

    @Override
    public void close() {
        starts.close();
        server.close();
    }

    /** The account as GRANT spells it. */
    private String account() {
        String current = server.connections()
                .query("SELECT CURRENT_USER()", row -> row.getString(1))
                .get(0);
        int at = current.lastIndexOf('@');
        return "'%s'@'%s'"
                .formatted(
                        current.substring(0, at).replace("'", "''"),
                        current.substring(at + 1).replace("'", "''"));
    }
}
