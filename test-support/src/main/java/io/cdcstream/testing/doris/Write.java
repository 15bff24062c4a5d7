package io.cdcstream.testing.doris;

import java.util.Map;

/** A Stream Load or an INSERT that has ended. The outcome is the state that it left its label in, or an error. */
public record Write(
        Kind kind, String table, String label, Map<String, String> headers, long bytes, int rows, String outcome) {
    public enum Kind {
        STREAM_LOAD,
        INSERT
    }
}
