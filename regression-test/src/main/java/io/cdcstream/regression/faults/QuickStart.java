package io.cdcstream.regression.faults;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Class-data sharing for a server that is started hundreds of times. The JVM archives only classes from jars. */
final class QuickStart {
    private QuickStart() {}

    /** The class path with a jar in place of each folder, which also keeps a rebuild from disturbing the run. */
    static String inJars(String classPath, Path scratch) throws IOException {
        Path jars = Files.createDirectories(scratch.resolve("jars"));
        List<String> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            String jar = jars.resolve(entries.size() + ".jar").toString();
            boolean folder = Files.isDirectory(Path.of(entry));
            if (folder
                    && ToolProvider.findFirst("jar")
                                    .orElseThrow()
                                    .run(System.out, System.err, "c0f", jar, "-C", entry, ".")
                            != 0) {
                throw new IOException("Cannot make a jar of " + entry);
            }
            entries.add(folder ? jar : entry);
        }
        return String.join(File.pathSeparator, entries);
    }
}
