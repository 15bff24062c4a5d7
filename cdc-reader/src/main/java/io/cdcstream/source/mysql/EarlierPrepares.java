package io.cdcstream.source.mysql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the rows of XA transactions that were prepared before the job's start, by searching the binlog backwards. */
final class EarlierPrepares {
    private final MySqlServer server;
    private final Binlogs binlogs;
    /** For each file searched so far, where those of its transactions begin that it leaves prepared. */
    private final Map<String, Map<String, BinlogPoint>> openByFile = new HashMap<>();

    EarlierPrepares(MySqlServer server, Binlogs binlogs) {
        this.server = server;
        this.binlogs = binlogs;
    }

    /** Gives the listener the row events and statements of the transaction that commits at {@code commit}. */
    void replay(String xid, BinlogPoint commit, BinlogWalker.Listener listener) {
        BinlogPoint start = find(xid, commit);
        BinlogWalker walker = new BinlogWalker(start);
        BinlogWalker.Listener content = new BinlogWalker.Listener() {
            @Override
            public void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {
                listener.rowEvent(event, 0);
            }

            @Override
            public void statement(LoggedStatement statement) throws InterruptedException {
                listener.statement(statement);
            }
        };
        binlogs.scan(walker, content, () -> !start.reaches(walker.boundary()));
        if (start.reaches(walker.boundary())) {
            throw ByteReader.damaged();
        }
    }

    private BinlogPoint find(String xid, BinlogPoint commit) {
        List<String> files =
                server.logFiles().stream().map(MySqlServer.LogFile::name).toList();
        for (int i = files.indexOf(commit.file()); i >= 0; i--) {
            BinlogPoint start = openByFile
                    .computeIfAbsent(files.get(i), file -> search(file, commit))
                    .remove(xid);
            if (start != null) {
                return start;
            }
        }
        throw Stops.cannotFollow(
                "The XA transaction %s was prepared before the job's start, and its rows are no longer in the binlog."
                        .formatted(xid));
    }

    private Map<String, BinlogPoint> search(String file, BinlogPoint end) {
        Map<String, BinlogPoint> open = new HashMap<>();
        BinlogWalker walker = new BinlogWalker(new BinlogPoint(file, BinlogPoint.FIRST_OFFSET, null));
        BinlogWalker.Listener listener = new BinlogWalker.Listener() {
            @Override
            public void xaPrepared(String xid) {
                open.put(xid, walker.boundary());
            }

            @Override
            public void xaEnded(String xid, boolean committed) {
                open.remove(xid);
            }
        };
        binlogs.scan(
                walker,
                listener,
                () -> walker.boundary().reaches(end)
                        || !walker.boundary().file().equals(file));
        return open;
    }
}
