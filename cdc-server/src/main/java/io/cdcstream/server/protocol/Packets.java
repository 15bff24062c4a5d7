package io.cdcstream.server.protocol;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Frames payloads as numbered packets of under 16 MB. One thread may read while another writes. */
final class Packets {
    private static final int LARGEST_PACKET = 0xFFFFFF;
    /** No client sends more in one request, so past this it is not worth reading on in order to reply. */
    private static final long LARGEST_DISCARDED = 1L << 30;

    private DataInputStream in;
    private OutputStream out;
    private int sequence;

    /** {@code payload} is null if it passed the limit and was discarded. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Request(byte @Nullable [] payload, int lastSequence) {}

    /** The streams are buffered. */
    Packets(InputStream in, OutputStream out) {
        this.in = new DataInputStream(in);
        this.out = out;
    }

    /** Goes on counting, on the streams that TLS has put in place. */
    void moveTo(InputStream newIn, OutputStream newOut) {
        in = new DataInputStream(newIn);
        out = newOut;
    }

    /** Reads a request that is too long to its end, as a client reads no reply before it has sent all. */
    Request read(int limit) throws IOException {
        return read(limit, LARGEST_DISCARDED);
    }

    /** Does not wait for the rest of a request that is too long. */
    Request readFromStranger(int limit) throws IOException {
        return read(limit, limit);
    }

    private Request read(int limit, long giveUpAfter) throws IOException {
        byte[] payload = new byte[0];
        long total = 0;
        while (true) {
            int header = Integer.reverseBytes(in.readInt());
            int length = header & LARGEST_PACKET;
            total += length;
            if (total <= limit) {
                payload = Arrays.copyOf(payload, (int) total);
                in.readFully(payload, (int) total - length, length);
            } else if (total <= giveUpAfter) {
                in.skipNBytes(length);
            } else {
                throw new IOException("The request is longer than " + giveUpAfter + " bytes");
            }
            if (length < LARGEST_PACKET) {
                return new Request(total <= limit ? payload : null, header >>> 24);
            }
        }
    }

    /** Numbers the packets that follow as the reply to this request. */
    void replyTo(Request request) {
        sequence = request.lastSequence() + 1;
    }

    void write(Payload payload) throws IOException {
        int written = 0;
        int length;
        do {
            length = Math.min(payload.size() - written, LARGEST_PACKET);
            out.write(length);
            out.write(length >>> 8);
            out.write(length >>> 16);
            out.write(sequence++);
            out.write(payload.array(), written, length);
            written += length;
        } while (length == LARGEST_PACKET);
    }

    void flush() throws IOException {
        out.flush();
    }
}
