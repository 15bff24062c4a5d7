package io.cdcstream.source.mysql;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;

/** The event in which MySQL wraps a compressed transaction. */
final class Payload {
    private static final int COMPRESSION_FIELD = 2;
    private static final int ZSTD = 0;

    private Payload() {}

    /** Unpacks the events one at a time. */
    static void unpack(BinlogEvent event, BinlogEvent.Buffer buffer, BinlogEvent.Handler handler)
            throws InterruptedException {
        ByteReader body = event.body();
        boolean compressed = true;
        for (long field = body.packed(); field != 0; field = body.packed()) {
            ByteReader value = body.slice(body.packed());
            if (field == COMPRESSION_FIELD) {
                compressed = value.packed() == ZSTD;
            }
        }
        InputStream stored = new ByteArrayInputStream(body.array(), body.position(), body.remaining());
        if (event.rest() != null) {
            stored = new SequenceInputStream(stored, event.rest());
        }
        try (InputStream events = new BufferedInputStream(compressed ? new ZstdInputStream(stored) : stored)) {
            BinlogEvent.readAll(events, buffer, inner -> {
                if (inner.type() == BinlogEvent.TRANSACTION_PAYLOAD) {
                    throw ByteReader.damaged();
                }
                handler.accept(inner);
            });
        } catch (IOException e) {
            throw ByteReader.damaged();
        }
    }
}
