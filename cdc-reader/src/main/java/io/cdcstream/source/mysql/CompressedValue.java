package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** What MariaDB compresses: a value of a COMPRESSED column, or an event's rows or statement. */
final class CompressedValue {
    private static final int ZLIB = 8;
    private static final int WITHOUT_WRAPPER = 8;

    private CompressedValue() {}

    /** The first byte is 0 for a value left as it was. Else it has the method, and the size of the length that follows. */
    static byte[] inflate(ByteReader stored) {
        int header = stored.remaining() == 0 ? 0 : stored.u8();
        if (header == 0) {
            return stored.bytes(stored.remaining());
        }
        if (header >> 4 != ZLIB) {
            throw ByteReader.damaged();
        }
        long length = stored.bigEndian(header & 7);
        if (length > BinlogEvent.MAX_BYTES) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "A value of a COMPRESSED column has %d bytes, which is more than an eighth of the Java heap."
                            .formatted(length),
                    "Give the server a larger -Xmx, then resume the job.");
        }
        Inflater inflater = new Inflater((header & WITHOUT_WRAPPER) != 0);
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(stored.array(), stored.position(), stored.remaining()), inflater)) {
            // It allocates as it reads, so a wrong length costs nothing.
            byte[] value = in.readNBytes((int) length + 1);
            if (value.length != length) {
                throw ByteReader.damaged();
            }
            return value;
        } catch (IOException e) {
            throw ByteReader.damaged();
        } finally {
            inflater.end();
        }
    }
}
