package io.cdcstream.benchmark;

import io.cdcstream.benchmark.reader.BareLoop;
import io.cdcstream.benchmark.reader.ReaderAlone;
import java.io.IOException;
import java.sql.SQLException;

/** Who is measured. */
enum Contender {
    FLINK("Flink CDC"),
    DEBEZIUM("Debezium"),
    BARE("Bare driver loop"),
    READER("Our reader alone"),
    EMBEDDED("Our job, embedded target"),
    STREAM_LOAD("Our job, Stream Load");

    private static final String PEER_HEAP = "-Xmx1g";

    final String title;

    /** One run, which fails unless the count and the checksum are the goal's. */
    interface Run {
        Reading measure(Rig rig, Dataset data, Dataset.Goal goal) throws IOException, SQLException;
    }

    Contender(String title) {
        this.title = title;
    }

    boolean isPeer() {
        return this == FLINK || this == DEBEZIUM;
    }

    boolean isOurs() {
        return !isPeer() && this != BARE;
    }

    Run run() {
        return switch (this) {
            case FLINK -> new ChildRun("flink-peer", "io.cdcstream.flink.FlinkTrial", PEER_HEAP);
            case DEBEZIUM -> new ChildRun("debezium-peer", "io.cdcstream.peer.DebeziumTrial", PEER_HEAP);
            case BARE -> new ChildRun("benchmarks", BareLoop.class.getName(), Rig.HEAP);
            case READER -> new ChildRun("benchmarks", ReaderAlone.class.getName(), Rig.HEAP);
            case EMBEDDED -> JobRun::embedded;
            case STREAM_LOAD -> JobRun::streamLoad;
        };
    }
}
