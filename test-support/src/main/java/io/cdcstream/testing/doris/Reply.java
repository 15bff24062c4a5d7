package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.sql.Result;

/** What a statement gives its client. */
sealed interface Reply {
    Reply OK = new Done(0, 0, "");

    record Done(long affectedRows, int warnings, String info) implements Reply {}

    record Rows(Result result) implements Reply {}
}
