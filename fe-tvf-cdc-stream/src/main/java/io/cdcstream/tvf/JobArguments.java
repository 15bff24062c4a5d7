package io.cdcstream.tvf;

import io.cdcstream.source.StartOffset;

/** The checked arguments that every form of job has. */
public sealed interface JobArguments permits Arguments, DatabaseArguments {
    SourceSettings source();

    StartOffset offset();

    Arguments.Snapshot snapshot();

    OnTruncate onTruncate();
}
