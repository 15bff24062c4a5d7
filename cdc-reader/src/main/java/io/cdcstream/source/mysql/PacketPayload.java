package io.cdcstream.source.mysql;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The payload of one MySQL packet after another, joined where the protocol has cut it at 16 MB. */
final class PacketPayload extends InputStream {
    private static final int LARGEST_CHUNK = 0xFFFFFF;

    private final DataInputStream wire;
    private final byte[] scratch = new byte[4];
    private int leftInChunk;
    private boolean moreChunks;

    PacketPayload(InputStream wire) {
        this.wire = new DataInputStream(wire);
    }

    /** Waits for the next packet, after passing over what is left of this one. */
    void nextPacket() throws IOException {
        if (hasMore()) {
            transferTo(OutputStream.nullOutputStream());
        }
        moreChunks = true;
    }

    @Override
    public int read() throws IOException {
        return read(scratch, 0, 1) < 0 ? -1 : scratch[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, leftInChunk);
        wire.readFully(into, offset, count);
        leftInChunk -= count;
        return count;
    }

    private boolean hasMore() throws IOException {
        while (leftInChunk == 0 && moreChunks) {
            wire.readFully(scratch);
            leftInChunk = (int) new ByteReader(scratch, 0, 3).littleEndian(3);
            moreChunks = leftInChunk == LARGEST_CHUNK;
        }
        return leftInChunk > 0;
    }
}
