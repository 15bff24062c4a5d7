package io.cdcstream.reader;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** A hash set of digests with a fixed capacity, a power of two, which its owner keeps at most half full. */
abstract class DigestIndex implements Closeable {
    static final int DIGEST_BYTES = 16;

    private final long capacity;

    private DigestIndex(long capacity) {
        this.capacity = capacity;
    }

    static DigestIndex inMemory(int capacity) {
        byte[] slots = new byte[capacity * DIGEST_BYTES];
        return new DigestIndex(capacity) {
            @Override
            void read(long offset, byte[] slot) {
                System.arraycopy(slots, (int) offset, slot, 0, DIGEST_BYTES);
            }

            @Override
            void write(long offset, byte[] slot) {
                System.arraycopy(slot, 0, slots, (int) offset, DIGEST_BYTES);
            }

            @Override
            public void close() {}
        };
    }

    static DigestIndex onDisk(Path path, long capacity) throws IOException {
        Files.deleteIfExists(path);
        FileChannel file = FileChannel.open(
                path,
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        return new DigestIndex(capacity) {
            @Override
            void read(long offset, byte[] slot) throws IOException {
                // The file is sparse: what lies beyond its end is empty.
                Arrays.fill(slot, (byte) 0);
                ByteBuffer buffer = ByteBuffer.wrap(slot);
                int read = 0;
                while (buffer.hasRemaining() && read >= 0) {
                    read = file.read(buffer, offset + buffer.position());
                }
            }

            @Override
            void write(long offset, byte[] slot) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(slot);
                while (buffer.hasRemaining()) {
                    file.write(buffer, offset + buffer.position());
                }
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    abstract void read(long offset, byte[] slot) throws IOException;

    abstract void write(long offset, byte[] slot) throws IOException;

    final long capacity() {
        return capacity;
    }

    /** Says whether the digest was new. */
    final boolean add(byte[] digest) throws IOException {
        byte[] entry = entry(digest);
        long free = freeOffset(entry);
        if (free >= 0) {
            write(free, entry);
        }
        return free >= 0;
    }

    final boolean contains(byte[] digest) throws IOException {
        return freeOffset(entry(digest)) < 0;
    }

    /** Where the entry would go, or -1 if it is there. */
    private long freeOffset(byte[] entry) throws IOException {
        byte[] slot = new byte[DIGEST_BYTES];
        for (long probe = ByteBuffer.wrap(entry).getLong(); ; probe++) {
            long offset = (probe & (capacity - 1)) * DIGEST_BYTES;
            read(offset, slot);
            if (slot[0] == 0) {
                return offset;
            }
            if (Arrays.equals(slot, entry)) {
                return -1;
            }
        }
    }

    /** One bit of the digest is given up to tell a used slot from an empty one. */
    private static byte[] entry(byte[] digest) {
        byte[] entry = Arrays.copyOf(digest, DIGEST_BYTES);
        entry[0] |= 1;
        return entry;
    }
}
