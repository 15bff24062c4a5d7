package io.cdcstream.source.mysql;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The payload of one MySQL packet after another, joined where the protocol has cut it at 16 MB. */
final class PacketPayload extends InputStream {
    static final int HEADER_BYTES = 4;

    private static final int LARGEST_CHUNK = 0xFFFFFF;

    private final InputStream wire;
    private final byte[] buffer = new byte[128 << 10];
    private int position;
    private int limit;
    private int leftInChunk;
    private boolean moreChunks;

    /** @param wire is read ahead, as far as it has bytes ready */
    PacketPayload(InputStream wire) {
        this.wire = wire;
    }

    /** Waits for the next packet, after passing over what is left of this one. */
    void nextPacket() throws IOException {
        if (leftInChunk > 0 || moreChunks) {
            transferTo(OutputStream.nullOutputStream());
        }
        nextChunk();
    }

    /** Takes the rest of the payload without a copy, valid until the next packet. Null if it is too large for that. */
    @Nullable
    ByteReader inPlace() throws IOException {
        if (moreChunks || leftInChunk > buffer.length) {
            return null;
        }
        require(leftInChunk);
        int start = position;
        position += leftInChunk;
        leftInChunk = 0;
        return new ByteReader(buffer, start, position);
    }

    /** Takes the rest of the payload, valid until the next packet. */
    ByteReader rest() throws IOException {
        ByteReader rest = inPlace();
        return rest != null ? rest : new ByteReader(readAllBytes());
    }

    @Override
    public int read() throws IOException {
        if (!hasMore()) {
            return -1;
        }
        require(1);
        leftInChunk--;
        return buffer[position++] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        require(1);
        int count = Math.min(length, Math.min(leftInChunk, limit - position));
        System.arraycopy(buffer, position, into, offset, count);
        position += count;
        leftInChunk -= count;
        return count;
    }

    private boolean hasMore() throws IOException {
        if (leftInChunk == 0 && moreChunks) {
            nextChunk();
        }
        return leftInChunk > 0;
    }

    private void nextChunk() throws IOException {
        require(HEADER_BYTES);
        leftInChunk = (int) ByteReader.littleEndian(buffer, position, 3);
        position += HEADER_BYTES;
        moreChunks = leftInChunk == LARGEST_CHUNK;
    }

    private void require(int bytes) throws IOException {
        if (limit - position < bytes) {
            fill(bytes);
        }
    }

    private void fill(int bytes) throws IOException {
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        limit -= position;
        position = 0;
        while (limit < bytes) {
            int count = wire.read(buffer, limit, buffer.length - limit);
            if (count < 0) {
                throw new EOFException("The server closed the connection");
            }
            limit += count;
        }
    }
}
