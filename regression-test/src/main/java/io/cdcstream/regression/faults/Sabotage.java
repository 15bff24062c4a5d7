package io.cdcstream.regression.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A wrong order of rows and position, to show that the run can fail. It is compiled into a copy of one class. */
enum Sabotage {
    /** A fault between the two commits loses the batch. */
    POSITION_FIRST("java.util.List.of(), batch.checkpoint()", "batch"),
    /** A fault between the two commits repeats the batch. */
    ROWS_FIRST("batch.entries(), committed.checkpoint()", "new Batch(java.util.List.of(), batch.checkpoint(), null)");

    private static final String VICTIM = "job-scheduler/src/main/java/io/cdcstream/job/runner/Pump.java";
    private static final Pattern COMMIT = Pattern.compile("(committed = writer\\.write\\()batch(,[^;]*;)");

    private final String first;
    private final String second;

    Sabotage(String first, String second) {
        this.first = first;
        this.second = second;
    }

    /** Gives a folder of classes, which belongs before the class path. */
    Path compile(Path checkout, String classPath, Path scratch) throws IOException {
        Matcher commit = COMMIT.matcher(Files.readString(checkout.resolve(VICTIM)));
        if (!commit.find()) {
            throw new IllegalStateException("%s no longer holds %s".formatted(VICTIM, COMMIT));
        }
        Path classes = Files.createDirectory(scratch.resolve("sabotage"));
        Path source = Files.writeString(
                classes.resolve("Pump.java"),
                commit.replaceFirst("$1new Batch(%s, null)$2 $1%s$2".formatted(first, second)));
        String[] arguments = {"-proc:none", "-cp", classPath, "-d", classes.toString(), source.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
            throw new IllegalStateException("The sabotaged " + VICTIM + " does not compile");
        }
        return classes;
    }
}
