package io.cdcstream.source.mysql;

import io.cdcstream.source.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Holds the rest of one compressed transaction that is too large for the heap. Any thread may drop it. */
final class SpillFile {
    private final Path folder;
    private volatile @Nullable FileChannel file;

    SpillFile(Path folder) {
        this.folder = folder;
    }

    void append(ByteBuffer bytes) {
        try {
            FileChannel open = file;
            if (open == null) {
                open = FileChannel.open(
                        Files.createDirectories(folder).resolve("cdc-payload-" + UUID.randomUUID()),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
                file = open;
            }
            while (bytes.hasRemaining()) {
                open.write(bytes);
            }
        } catch (IOException e) {
            throw DurableFiles.failure(folder, e);
        }
    }

    /** Null if nothing was appended since the last {@link #drop}. */
    @Nullable
    InputStream content() throws IOException {
        FileChannel open = file;
        return open == null ? null : Channels.newInputStream(open.position(0));
    }

    void drop() throws IOException {
        FileChannel open = file;
        if (open != null) {
            file = null;
            open.close();
        }
    }
}
