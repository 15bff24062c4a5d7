package io.cdcstream.tvf;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The MySQL server ids and PostgreSQL slots that this process's jobs and queries use. Two readers with one id throw each
 * other off the server, and two on one slot each lose what the other confirms.
 */
public final class SourceClaims {
    /** Above the small numbers that people give their replicas. */
    private static final long LEAST_GENERATED_ID = 1_000_000_000;

    private final Set<Claim> claims = new HashSet<>();

    /** Held until it is closed. */
    public final class Claim implements AutoCloseable {
        private final String server;
        private final long serverId;
        private final @Nullable String slot;
        private final String holder;

        private Claim(String server, long serverId, @Nullable String slot, String holder) {
            this.server = server;
            this.serverId = serverId;
            this.slot = slot;
            this.holder = holder;
        }

        /** 0 unless the source is MySQL. */
        public long serverId() {
            return serverId;
        }

        @Override
        public void close() {
            release(this);
        }
    }

    /** Takes a free server id, or the job's slot. {@code holder} is for messages, as in "job orders". */
    public synchronized Claim forJob(JobArguments arguments, String jobId, String holder) {
        SourceSettings source = arguments.source();
        if (!arguments.offset().readsLog()) {
            return new Claim(server(source), LEAST_GENERATED_ID, null, holder);
        }
        if (source.type() == SourceType.MYSQL) {
            return restore(arguments, jobId, freeServerId(source), holder);
        }
        if (source.type() == SourceType.MONGODB) {
            return restore(arguments, jobId, 0, holder);
        }
        String slot = source.slotOf(jobId).name();
        on(source).filter(claim -> slot.equals(claim.slot)).findFirst().ifPresent(other -> {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The replication slot %s is already used by %s.".formatted(slot, other.holder),
                    "Give each job a slot of its own, or leave slot_name out.");
        });
        return restore(arguments, jobId, 0, holder);
    }

    /** As {@link #forJob}, for a job whose own claim is not in its way. It then holds both, until it closes one. */
    public synchronized Claim instead(Claim held, JobArguments arguments, String jobId) {
        boolean counted = claims.remove(held);
        try {
            return forJob(arguments, jobId, held.holder);
        } finally {
            if (counted) {
                claims.add(held);
            }
        }
    }

    /** Takes again what a stored job had. */
    public synchronized Claim restore(JobArguments arguments, String jobId, long serverId, String holder) {
        SourceSettings source = arguments.source();
        String slot =
                source.type() == SourceType.POSTGRES ? source.slotOf(jobId).name() : null;
        Claim claim = new Claim(server(source), serverId, slot, holder);
        if (arguments.offset().readsLog()) {
            claims.add(claim);
        }
        return claim;
    }

    /** A query reads a copy of a slot, so it needs only a server id. */
    public synchronized Claim forQuery(SourceSettings source) {
        long serverId = source.type() == SourceType.MYSQL ? freeServerId(source) : 0;
        Claim claim = new Claim(server(source), serverId, null, "a running query");
        claims.add(claim);
        return claim;
    }

    private synchronized void release(Claim claim) {
        claims.remove(claim);
    }

    private long freeServerId(SourceSettings source) {
        ServerIds given = source.serverIds();
        // One server may go by several addresses, so a generated id avoids those of all servers.
        Map<Long, String> taken = new HashMap<>();
        (given == null ? claims.stream() : on(source)).forEach(claim -> taken.put(claim.serverId, claim.holder));
        LongStream candidates = given == null
                ? ThreadLocalRandom.current().longs(LEAST_GENERATED_ID, Integer.MAX_VALUE)
                : LongStream.rangeClosed(given.first(), given.last());
        return candidates
                .filter(id -> !taken.containsKey(id))
                .findFirst()
                .orElseThrow(() -> new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "server_id %s is already used on %s by %s."
                                .formatted(
                                        given,
                                        source.url().address(),
                                        taken.get(requireNonNull(given).first())),
                        "Give another, or leave server_id out to have one generated."));
    }

    private Stream<Claim> on(SourceSettings source) {
        return claims.stream().filter(claim -> claim.server.equals(server(source)));
    }

    private static String server(SourceSettings source) {
        return source.url()
                .address()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^(127\\.0\\.0\\.1|\\[::1]):", "localhost:");
    }
}
