package io.cdcstream.server.protocol;

import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Result;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The encoded rows of a cursor, in a temporary file, so that other statements can run between fetches.
 *
 * <p>The protocol lets a server decline a cursor and send the rows at once, but then some versions of Connector/J
 * silently lose the first row, and others all of them.
 */
final class CursorSpool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CursorSpool.class);
    private static final long MAX_BYTES = 1L << 30;

    private final FileChannel file;
    private final DataInputStream in;
    private long remaining;

    private CursorSpool(FileChannel file) {
        this.file = file;
        this.in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file)));
    }

    static CursorSpool of(Result.Cursor rows, RowEncoder encoder) {
        try {
            CursorSpool spool = new CursorSpool(FileChannel.open(
                    Files.createTempFile("cdc-stream-cursor", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE));
            try {
                spool.fill(rows, encoder);
            } catch (IOException | RuntimeException | Error e) {
                spool.close();
                throw e;
            }
            return spool;
        } catch (IOException e) {
            throw failure(e.toString());
        }
    }

    private void fill(Result.Cursor rows, RowEncoder encoder) throws IOException {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
        for (var row = rows.next(); row != null; row = rows.next()) {
            Payload payload = encoder.encode(row);
            out.writeInt(payload.size());
            out.write(payload.array(), 0, payload.size());
            remaining++;
            if (out.size() > MAX_BYTES) {
                throw failure("they take more than 1 GB");
            }
        }
        out.flush();
        file.position(0);
    }

    boolean hasNext() {
        return remaining > 0;
    }

    Payload next() {
        try {
            byte[] row = new byte[in.readInt()];
            in.readFully(row);
            remaining--;
            return new Payload().bytes(row);
        } catch (IOException e) {
            throw failure(e.toString());
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            LOG.warn("Cannot close a cursor's temporary file: {}", e.getMessage());
        }
    }

    private static SqlFailure failure(String reason) {
        return new SqlFailure(
                SqlError.STORAGE,
                ("Cannot keep the cursor's rows in a temporary file: %s. Stream them instead (in JDBC: a fetch size of"
                                + " Integer.MIN_VALUE).")
                        .formatted(reason));
    }
}
