package io.cdcstream.source.mysql;

import io.cdcstream.source.DurableFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions between PREPARE and COMMIT. MySQL logs their rows at PREPARE, when they may still be rolled back, so the
 * row events wait in files until the outcome is known.
 */
final class PreparedTransactions implements AutoCloseable {
    private static final String PREFIX = "xa-";

    private record Spool(String name, FileChannel file, OutputStream buffer) {}

    private final Path folder;
    /** The file of each transaction, or empty for one that changed no captured table. */
    private final Map<String, String> files = new LinkedHashMap<>();
    /** Files of ended transactions, which a restart needs until its checkpoint has passed their end. */
    private final Map<String, BinlogPoint> ended = new ConcurrentHashMap<>();

    private final List<String> ending = new ArrayList<>();
    private @Nullable Spool spool;

    /** @param entries as {@link #entries} gave them */
    PreparedTransactions(Path folder, List<String> entries) {
        this.folder = folder;
        for (String entry : entries) {
            int separator = entry.lastIndexOf('@');
            files.put(entry.substring(0, separator), entry.substring(separator + 1));
        }
    }

    List<String> entries() {
        return files.entrySet().stream()
                .map(entry -> entry.getKey() + "@" + entry.getValue())
                .toList();
    }

    /** Deletes what an earlier reader wrote after its last checkpoint. */
    void deleteLeftovers() {
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> all = Files.newDirectoryStream(folder, PREFIX + "*")) {
                for (Path file : all) {
                    if (!files.containsValue(file.getFileName().toString())) {
                        Files.delete(file);
                    }
                }
            } catch (IOException e) {
                throw DurableFiles.failure(folder, e);
            }
        }
    }

    /** Has their rows looked up in the binlog instead. The files stay, since the last checkpoint names them. */
    void disownAll() {
        files.clear();
    }

    /** Keeps an event of the transaction under way. */
    void keep(BinlogEvent event) {
        try {
            if (spool == null) {
                String name = PREFIX + UUID.randomUUID();
                FileChannel file = DurableFiles.open(folder.resolve(name));
                spool = new Spool(name, file, new BufferedOutputStream(Channels.newOutputStream(file)));
            }
            event.writeTo(spool.buffer());
        } catch (IOException e) {
            throw DurableFiles.failure(folder, e);
        }
    }

    void prepare(String xid) {
        files.put(xid, spool == null ? "" : spool.name());
        try {
            if (spool != null) {
                spool.buffer().flush();
                spool.file().force(false);
            }
        } catch (IOException e) {
            throw DurableFiles.failure(folder, e);
        }
        close();
    }

    boolean isPrepared(String xid) {
        return files.containsKey(xid);
    }

    void commit(String xid, BinlogEvent.Handler replay) throws InterruptedException {
        String name = files.getOrDefault(xid, "");
        if (!name.isEmpty()) {
            BinlogEvent.Buffer buffer = new BinlogEvent.Buffer();
            try (InputStream events = new BufferedInputStream(Files.newInputStream(folder.resolve(name)))) {
                BinlogEvent.readAll(events, buffer, replay);
            } catch (IOException e) {
                throw DurableFiles.failure(folder.resolve(name), e);
            }
        }
        forget(xid);
    }

    void forget(String xid) {
        String name = files.remove(xid);
        if (name != null && !name.isEmpty()) {
            ending.add(name);
        }
    }

    void groupEnded(BinlogPoint end) {
        ending.forEach(name -> ended.put(name, end));
        ending.clear();
    }

    /** Called from any thread. */
    void confirm(BinlogPoint committed) {
        ended.forEach((name, end) -> {
            if (committed.reaches(end)) {
                try {
                    Files.deleteIfExists(folder.resolve(name));
                    ended.remove(name);
                } catch (IOException e) {
                    throw DurableFiles.failure(folder, e);
                }
            }
        });
    }

    @Override
    public void close() {
        Spool open = spool;
        spool = null;
        try {
            if (open != null) {
                open.file().close();
            }
        } catch (IOException e) {
            throw DurableFiles.failure(folder, e);
        }
    }
}
