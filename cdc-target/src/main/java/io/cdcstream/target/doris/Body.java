package io.cdcstream.target.doris;

import io.cdcstream.source.DurableFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;

/** The files of JSON lines that loads send. On disk, they cost no heap and can be sent again byte for byte. */
final class Body {
    static final String SUFFIX = ".jsonl";

    private static final int BUFFER_BYTES = 64 << 10;

    private Body() {}

    /** Writes the fields of one row. */
    interface Line {
        void write(int row, JsonLines json) throws IOException;
    }

    /** Writes a line for each of the rows, and gives the file's size. */
    static long write(Path file, int[] rows, Line line) {
        return write(file, false, rows, line);
    }

    /** The same after the lines that the file has. */
    static long append(Path file, int[] rows, Line line) {
        return write(file, true, rows, line);
    }

    static void sync(Path file) {
        try (FileOutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.getFD().sync();
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    private static long write(Path file, boolean append, int[] rows, Line line) {
        try (FileOutputStream out = new FileOutputStream(file.toFile(), append)) {
            JsonLines json = new JsonLines(out);
            for (int row : rows) {
                line.write(row, json);
                json.endLine();
            }
            json.flush();
            return Files.size(file);
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    static boolean isIntact(Path folder, Step.Load load) {
        return folder.resolve(load.file()).toFile().length() >= load.offset() + load.length();
    }

    static HttpEntity entity(Path folder, Step.Load load) {
        return new EntityTemplate(load.length(), null, null, out -> {
            if (load.length() == 0) {
                return;
            }
            try (RandomAccessFile in = open(folder, load)) {
                in.seek(load.offset());
                byte[] buffer = new byte[BUFFER_BYTES];
                for (long left = load.length(); left > 0; left -= buffer.length) {
                    int count = (int) Math.min(left, buffer.length);
                    in.readFully(buffer, 0, count);
                    out.write(buffer, 0, count);
                }
            }
        });
    }

    /** The load in parts of at most {@code limit} bytes, but for single lines that are longer. */
    static List<Step.Load> split(Path folder, Step.Load load, long limit, Supplier<String> labels) {
        if (load.length() <= limit) {
            return List.of(load);
        }
        List<Step.Load> parts = new ArrayList<>();
        long end = load.offset() + load.length();
        try (RandomAccessFile in = open(folder, load)) {
            in.seek(load.offset());
            byte[] buffer = new byte[BUFFER_BYTES];
            long partStart = load.offset();
            long lineStart = partStart;
            for (long at = partStart; at < end; at += buffer.length) {
                int count = (int) Math.min(end - at, buffer.length);
                in.readFully(buffer, 0, count);
                for (int i = 0; i < count; i++) {
                    if (buffer[i] == '\n') {
                        if (at + i + 1 - partStart > limit && lineStart > partStart) {
                            parts.add(load.part(labels.get(), partStart, lineStart));
                            partStart = lineStart;
                        }
                        lineStart = at + i + 1;
                    }
                }
            }
            parts.add(load.part(labels.get(), partStart, end));
            return parts;
        } catch (IOException e) {
            throw DurableFiles.failure(folder.resolve(load.file()), e);
        }
    }

    private static RandomAccessFile open(Path folder, Step.Load load) throws IOException {
        return new RandomAccessFile(folder.resolve(load.file()).toFile(), "r");
    }
}
