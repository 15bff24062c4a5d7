package io.cdcstream.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.DurableFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys that the log has touched in tables that are being copied, each as 128 bits of its SHA-256.
 *
 * <p>One journal file lists those of all tables in the order added, so a checkpoint names its own by a count for each
 * table. The index over them is rebuilt from the journal on a restart and whenever it fills up.
 */
final class TouchedSet implements AutoCloseable {
    private static final int FIRST_CAPACITY = 256;
    /** A table's tag, and a key's digest. */
    private static final int RECORD_BYTES = Long.BYTES + DigestIndex.DIGEST_BYTES;

    private final Path journalFile;
    private final Path indexFile;
    private final Path restoredFile;
    private final long memoryBytes;
    private final MessageDigest sha256;
    private DigestIndex index = DigestIndex.inMemory(FIRST_CAPACITY);
    private @Nullable Journal journal;
    private long size;
    private long synced;
    private boolean closed;

    private record Journal(FileChannel file, DataOutputStream buffer) {
        static Journal open(Path path, long records) throws IOException {
            FileChannel file = DurableFiles.open(path);
            file.truncate(records * RECORD_BYTES).position(records * RECORD_BYTES);
            return new Journal(file, new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file))));
        }

        void append(long tag, byte[] digest) throws IOException {
            buffer.writeLong(tag);
            buffer.write(digest, 0, DigestIndex.DIGEST_BYTES);
        }

        void sync() throws IOException {
            buffer.flush();
            file.force(false);
        }
    }

    private interface RecordHandler {
        void accept(long tag, byte[] digest) throws IOException;
    }

    /** Those of one table. */
    final class Keys {
        private final byte[] table;
        private final long tag;
        private long count;

        private Keys(TableId id, long count) {
            this.table = (id.namespace() + '\0' + id.name() + '\0').getBytes(UTF_8);
            this.tag = ByteBuffer.wrap(sha256.digest(table)).getLong();
            this.count = count;
        }

        void add(RowKey key) {
            count += TouchedSet.this.add(this, key) ? 1 : 0;
        }

        boolean contains(RowKey key) {
            return TouchedSet.this.contains(this, key);
        }

        long size() {
            return count;
        }
    }

    TouchedSet(Path folder, long memoryBytes) {
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
        this.journalFile = folder.resolve("touched-keys");
        this.indexFile = folder.resolve("touched-index");
        this.restoredFile = folder.resolve("touched-restored");
        this.memoryBytes = memoryBytes;
    }

    /** Takes up so many of each table's first keys of an earlier run, and forgets all others. */
    synchronized Map<TableId, Keys> restore(Map<TableId, Long> counts) {
        Map<TableId, Keys> tables = new HashMap<>();
        Map<Long, Long> wanted = new HashMap<>();
        counts.forEach((table, count) -> {
            Keys keys = new Keys(table, count);
            tables.put(table, keys);
            wanted.put(keys.tag, count);
            size += count;
        });
        try {
            if (size == 0) {
                deleteFiles();
            } else {
                keepOnly(wanted);
                synced = size;
                rebuildIndex();
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
        return tables;
    }

    private void keepOnly(Map<Long, Long> wanted) throws IOException {
        Journal kept = Journal.open(restoredFile, 0);
        try (FileChannel file = kept.file()) {
            if (Files.exists(journalFile)) {
                readJournal(Files.size(journalFile) / RECORD_BYTES, (tag, digest) -> {
                    long left = wanted.getOrDefault(tag, 0L);
                    if (left > 0) {
                        wanted.put(tag, left - 1);
                        kept.append(tag, digest);
                    }
                });
            }
            kept.sync();
            if (file.size() < size * RECORD_BYTES) {
                throw new CdcException(
                        ErrorCode.POSITION_LOST,
                        "The snapshot cannot go on, because %s is missing or cut short.".formatted(journalFile),
                        "Restore the whole data folder from one backup, or run RESYNC JOB to copy the table again.");
            }
        }
        Files.move(restoredFile, journalFile, StandardCopyOption.ATOMIC_MOVE);
    }

    private synchronized boolean add(Keys table, RowKey key) {
        byte[] digest = digest(table, key);
        try {
            Journal target = journal();
            if (!index.add(digest)) {
                return false;
            }
            target.append(table.tag, digest);
            if (++size * 2 > index.capacity()) {
                target.buffer().flush();
                rebuildIndex();
            }
            return true;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private synchronized boolean contains(Keys table, RowKey key) {
        try {
            return index.contains(digest(table, key));
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private byte[] digest(Keys table, RowKey key) {
        sha256.update(table.table);
        return key.digest(sha256);
    }

    /** Makes every key added so far durable. */
    synchronized void sync() {
        if (journal != null && synced < size) {
            try {
                journal.sync();
                synced = size;
            } catch (IOException e) {
                throw unwritable(e);
            }
        }
    }

    synchronized void delete() {
        if (!closed) {
            close();
            try {
                deleteFiles();
            } catch (IOException e) {
                throw unwritable(e);
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (DigestIndex closing = index) {
            index = DigestIndex.inMemory(1);
            if (journal != null) {
                journal.file().close();
            }
        } catch (IOException e) {
            throw unwritable(e);
        } finally {
            journal = null;
        }
    }

    private void deleteFiles() throws IOException {
        for (Path file : List.of(journalFile, indexFile, restoredFile)) {
            Files.deleteIfExists(file);
        }
    }

    private Journal journal() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (journal == null) {
            journal = Journal.open(journalFile, size);
        }
        return journal;
    }

    private void rebuildIndex() throws IOException {
        long capacity = Math.max(FIRST_CAPACITY, Long.highestOneBit(size) * 4);
        index.close();
        index = capacity * DigestIndex.DIGEST_BYTES <= memoryBytes
                ? DigestIndex.inMemory((int) capacity)
                : DigestIndex.onDisk(indexFile, capacity);
        readJournal(size, (tag, digest) -> index.add(digest));
    }

    private void readJournal(long records, RecordHandler handler) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(journalFile)))) {
            byte[] digest = new byte[DigestIndex.DIGEST_BYTES];
            for (long i = 0; i < records; i++) {
                long tag = in.readLong();
                in.readFully(digest);
                handler.accept(tag, digest);
            }
        }
    }

    private CdcException unwritable(IOException e) {
        return DurableFiles.failure(journalFile, e);
    }
}
