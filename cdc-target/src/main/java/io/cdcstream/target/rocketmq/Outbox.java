package io.cdcstream.target.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.source.DurableFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The file that holds one batch's messages from before the first is sent until the last is stored. Reading the source
 * again could give other rows, so it is this file that makes a position always mean the same message. A stored format.
 */
final class Outbox {
    private static final int BUFFER = 1 << 16;
    private static final int FIXED_BYTES = Long.BYTES + 3 * Integer.BYTES;

    private Outbox() {}

    /** Each letter is a length, a checksum, and its fields. */
    static final class Writer implements AutoCloseable {
        private final Path file;
        private final CRC32C checksum = new CRC32C();
        private @Nullable FileChannel channel;
        private @Nullable DataOutputStream out;

        Writer(Path file) {
            this.file = file;
        }

        void add(Letter letter) throws IOException {
            if (out == null) {
                channel = DurableFiles.open(file);
                out = new DataOutputStream(
                        new BufferedOutputStream(Channels.newOutputStream(channel.truncate(0)), BUFFER));
            }
            byte[] tag = letter.tag().getBytes(UTF_8);
            byte[] key = letter.key().getBytes(UTF_8);
            byte[] head = ByteBuffer.allocate(FIXED_BYTES + tag.length + key.length)
                    .putLong(letter.position())
                    .putInt(letter.spread())
                    .putInt(tag.length)
                    .put(tag)
                    .putInt(key.length)
                    .put(key)
                    .array();
            checksum.reset();
            checksum.update(head);
            checksum.update(letter.body());
            out.writeLong((long) (head.length + letter.body().length) << 32 | checksum.getValue());
            out.write(head);
            out.write(letter.body());
        }

        void sync() throws IOException {
            if (out != null && channel != null) {
                out.flush();
                channel.force(false);
            }
        }

        @Override
        public void close() throws IOException {
            if (channel != null) {
                channel.close();
            }
        }
    }

    /** The file does not hold the batch that the ledger names. */
    static final class Damaged extends IOException {
        private static final long serialVersionUID = 1L;
    }

    /** Gives the letters of one batch, in order. */
    static final class Reader implements AutoCloseable {
        private final DataInputStream in;
        private final CRC32C checksum = new CRC32C();
        private final long last;
        private long next;
        private long unread;

        Reader(Path file, long first, long last) throws IOException {
            if (Files.notExists(file)) {
                throw new Damaged();
            }
            this.unread = Files.size(file);
            this.in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER));
            this.next = first;
            this.last = last;
        }

        boolean hasNext() {
            return next <= last;
        }

        Letter next() throws IOException {
            long frame = unread < Long.BYTES ? 0 : in.readLong();
            int length = (int) (frame >>> 32);
            unread -= Long.BYTES + (long) length;
            if (length < FIXED_BYTES || unread < 0) {
                throw new Damaged();
            }
            byte[] bytes = new byte[length];
            in.readFully(bytes);
            checksum.reset();
            checksum.update(bytes);
            ByteBuffer fields = ByteBuffer.wrap(bytes);
            if ((int) checksum.getValue() != (int) frame || fields.getLong() != next) {
                throw new Damaged();
            }
            return new Letter(
                    next++,
                    fields.getInt(),
                    text(fields),
                    text(fields),
                    Arrays.copyOfRange(bytes, fields.position(), length));
        }

        private static String text(ByteBuffer fields) {
            byte[] utf8 = new byte[fields.getInt()];
            fields.get(utf8);
            return new String(utf8, UTF_8);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
