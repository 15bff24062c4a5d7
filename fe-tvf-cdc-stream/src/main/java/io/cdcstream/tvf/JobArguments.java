package io.cdcstream.tvf;

import io.cdcstream.change.TableId;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.StartOffset;
import java.util.List;

/** The checked arguments that every form of job has. */
public sealed interface JobArguments permits Arguments, DatabaseArguments {
    SourceSettings source();

    StartOffset offset();

    Arguments.Snapshot snapshot();

    OnTruncate onTruncate();

    /** What a job asks of its source. {@code again} is as in {@link ReadRequest}. */
    default ReadRequest request(List<TableId> tables, StartOffset from, boolean again) {
        return new ReadRequest(
                tables,
                from,
                false,
                again,
                snapshot().backfill() ? null : snapshot().splitKey());
    }
}
