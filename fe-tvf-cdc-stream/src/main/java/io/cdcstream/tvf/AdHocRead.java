package io.cdcstream.tvf;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.Sources;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code cdc_stream} in a query. It reads to where the log ended when the statement began, or from {@code latest} to
 * where it ends after {@code max_wait}.
 */
public final class AdHocRead implements Relation {
    private static final long BATCH_BYTES = 4L << 20;
    private static final Duration POLL = Duration.ofMillis(100);

    private final Arguments arguments;
    private final Source source;
    private final SourceClaims.Claim claim;
    private final ResultRows results;
    private final Path workFolder;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable ChangeReader reader;
    private @Nullable Position position;
    private @Nullable LogPoint end;
    private long deadlineNanos;
    private boolean exhausted;

    private AdHocRead(
            Arguments arguments, Source source, SourceClaims.Claim claim, ResultRows results, Path workFolder) {
        this.arguments = arguments;
        this.source = source;
        this.claim = claim;
        this.results = results;
        this.workFolder = workFolder;
        this.end = arguments.offset() == StartOffset.Keyword.LATEST ? null : source.logEnd();
    }

    /**
     * Checks the call and its source, and makes nothing there until the first row is asked for.
     *
     * @param workFolder need not exist; the caller removes it after {@link #close}
     * @param asking runs the questions to the source, and closes it if the statement is cancelled meanwhile
     */
    public static AdHocRead open(
            KeyValues given,
            SourceSettings.Resources resources,
            SourceClaims claims,
            Path workFolder,
            BiFunction<Source, Supplier<AdHocRead>, AdHocRead> asking) {
        Report report = new Report();
        Arguments arguments = Arguments.parse(given, Arguments.Use.QUERY, report);
        SourceSettings settings = arguments.source();
        SourceClaims.Claim claim = claims.forQuery(settings);
        Source source = null;
        try {
            String id = UUID.randomUUID().toString().replace("-", "");
            ZoneId zone = settings.zone();
            source = Sources.open(
                    settings.resolve(new SourceSettings.Reader(id, claim.serverId(), zone), resources, report));
            Source opened = source;
            return asking.apply(opened, () -> {
                Findings findings = opened.check(arguments.request(Arguments.Use.QUERY));
                findings.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem));
                findings.warnings().forEach(warning -> report.warn(warning.toString()));
                report.throwIfRefused();
                TableSchema schema = opened.describe(arguments.table());
                arguments.checkAgainst(schema, report);
                report.throwIfRefused();
                return new AdHocRead(
                        arguments,
                        opened,
                        claim,
                        new ResultRows(arguments, schema, zone, report.warnings()),
                        workFolder);
            });
        } catch (RuntimeException e) {
            claim.close();
            if (source != null) {
                source.close();
            }
            throw e;
        }
    }

    @Override
    public List<Column> columns() {
        return results.columns();
    }

    /** Reading may add to them. */
    public List<String> warnings() {
        return results.warnings();
    }

    @Override
    public @Nullable Rows next() {
        try {
            ChangeReader changes = reader != null ? reader : start();
            while (!exhausted) {
                failIfClosed();
                Batch batch = changes.poll(POLL);
                if (batch != null) {
                    position = requireNonNull(batch.checkpoint().position());
                }
                if (end == null && System.nanoTime() - deadlineNanos >= 0) {
                    end = source.logEnd();
                }
                exhausted = isAtEnd(requireNonNull(position));
                if (batch != null) {
                    Rows rows = results.of(batch, exhausted ? this::isAtEnd : before -> false);
                    if (rows.size() > 0) {
                        return rows;
                    }
                }
            }
            return null;
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } catch (CdcException e) {
            failIfClosed();
            throw e;
        }
    }

    private ChangeReader start() {
        failIfClosed();
        Checkpoint first = source.start(arguments.request(Arguments.Use.QUERY));
        position = first.position();
        deadlineNanos = System.nanoTime() + arguments.maxWait().toNanos();
        ChangeReader opened =
                ChangeReader.open(source, first, new ReaderOptions(1, 1, false, true, BATCH_BYTES, workFolder));
        reader = opened;
        if (closed.get()) {
            opened.close();
        }
        return opened;
    }

    private boolean isAtEnd(Position reached) {
        return end != null && source.locate(reached).reaches(end);
    }

    /** A cancelled read must not look like a complete one. */
    private void failIfClosed() {
        if (closed.get()) {
            throw new CdcException(ErrorCode.CANCELLED, "The read of cdc_stream was cancelled.", "");
        }
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            try (claim;
                    source) {
                ChangeReader changes = reader;
                if (changes != null) {
                    changes.close();
                }
            }
        }
    }
}
