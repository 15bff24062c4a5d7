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
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The keys that the log has touched while a table is being copied, each as 128 bits of its SHA-256.
 *
 * <p>A journal file lists them in the order added, so a checkpoint names its own set by a count. The index over them is
 * rebuilt from the journal on a restart and whenever it fills up.
 */
final class TouchedSet implements AutoCloseable {
    private static final int FIRST_CAPACITY = 256;

    private final Path journalFile;
    private final Path indexFile;
    private final long memoryBytes;
    private final MessageDigest sha256;
    private DigestIndex index = DigestIndex.inMemory(FIRST_CAPACITY);
    private @Nullable Journal journal;
    private long size;
    private long synced;
    private boolean closed;

    private record Journal(FileChannel file, OutputStream buffer) {}

    TouchedSet(Path folder, TableId table, long memoryBytes) {
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
        // A table's name may hold anything, so its files are named by its digest.
        byte[] id = sha256.digest((table.namespace() + '\0' + table.name()).getBytes(UTF_8));
        String name = "touched-" + HexFormat.of().formatHex(id, 0, 8);
        this.journalFile = folder.resolve(name + ".keys");
        this.indexFile = folder.resolve(name + ".index");
        this.memoryBytes = memoryBytes;
    }

    /** Takes up the first {@code count} keys of an earlier run, and forgets any that it added after them. */
    synchronized void restore(long count) {
        if (count == 0) {
            return;
        }
        try {
            if (!Files.exists(journalFile) || Files.size(journalFile) < count * DigestIndex.DIGEST_BYTES) {
                throw new CdcException(
                        ErrorCode.POSITION_LOST,
                        "The snapshot cannot go on, because %s is missing or cut short.".formatted(journalFile),
                        "Restore the whole data folder from one backup, or run RESYNC JOB to copy the table again.");
            }
            size = count;
            synced = count;
            rebuildIndex();
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    synchronized void add(RowKey key) {
        byte[] digest = key.digest(sha256);
        try {
            Journal target = journal();
            if (index.add(digest)) {
                target.buffer().write(digest, 0, DigestIndex.DIGEST_BYTES);
                if (++size * 2 > index.capacity()) {
                    target.buffer().flush();
                    rebuildIndex();
                }
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    synchronized boolean contains(RowKey key) {
        try {
            return index.contains(key.digest(sha256));
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    synchronized long size() {
        return size;
    }

    /** Makes every key added so far durable. */
    synchronized void sync() {
        if (journal != null && synced < size) {
            try {
                journal.buffer().flush();
                journal.file().force(false);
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
                Files.deleteIfExists(journalFile);
                Files.deleteIfExists(indexFile);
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

    private Journal journal() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (journal == null) {
            FileChannel file = DurableFiles.open(journalFile);
            file.truncate(size * DigestIndex.DIGEST_BYTES).position(size * DigestIndex.DIGEST_BYTES);
            journal = new Journal(file, new BufferedOutputStream(Channels.newOutputStream(file)));
        }
        return journal;
    }

    private void rebuildIndex() throws IOException {
        long capacity = Math.max(FIRST_CAPACITY, Long.highestOneBit(size) * 4);
        index.close();
        index = capacity * DigestIndex.DIGEST_BYTES <= memoryBytes
                ? DigestIndex.inMemory((int) capacity)
                : DigestIndex.onDisk(indexFile, capacity);
        try (DataInputStream keys = new DataInputStream(new BufferedInputStream(Files.newInputStream(journalFile)))) {
            byte[] digest = new byte[DigestIndex.DIGEST_BYTES];
            for (long i = 0; i < size; i++) {
                keys.readFully(digest);
                index.add(digest);
            }
        }
    }

    private CdcException unwritable(IOException e) {
        return DurableFiles.failure(journalFile, e);
    }
}
