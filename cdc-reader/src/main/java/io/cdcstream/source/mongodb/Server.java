package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import com.mongodb.ClientSessionOptions;
import com.mongodb.ConnectionString;
import com.mongodb.MongoCredential;
import com.mongodb.MongoException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import com.mongodb.connection.ClusterDescription;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.SourceConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs commands on the replica set, and gives their replies undecoded.
 *
 * <p>They run on threads of their own, because the driver cannot abort a call. And a change stream that passes over
 * much of the oplog sends nothing meanwhile, so a connection counts as silent only if the server is not at work on its
 * command.
 */
final class Server implements AutoCloseable {
    static final String ADMIN = "admin";

    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final String COMMENT = "comment";
    private static final long CLOSE_SECONDS = 1;

    private final SourceConfig.Mongo config;
    private final String name = "cdc-stream " + UUID.randomUUID() + " ";
    private final AtomicLong commands = new AtomicLong();
    private final List<Future<?>> calls = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "cdc-mongodb");
        thread.setDaemon(true);
        return thread;
    });

    private @Nullable Link link;
    private boolean closed;

    private record Link(MongoClient client, Duration silenceLimit, String authSource) {}

    Server(SourceConfig.Mongo config) {
        this.config = config;
    }

    SourceConfig.Mongo config() {
        return config;
    }

    /** The database that holds the account. */
    String authSource() {
        return link().authSource();
    }

    RawBsonDocument run(String database, BsonDocument command) {
        return run(null, database, command);
    }

    Cursor cursor(String database, BsonDocument command) {
        ClientSessionOptions options =
                ClientSessionOptions.builder().causallyConsistent(false).build();
        return new Cursor(this, link().client().startSession(options), database, command);
    }

    /** Does not wait for the reply, and takes no notice of a failure. */
    void runInBackground(String database, BsonDocument command) {
        inBackground(() -> link().client().getDatabase(database).runCommand(command));
    }

    /** All that a command's cursor gives, for those that give little. */
    List<RawBsonDocument> list(String database, BsonDocument command) {
        List<RawBsonDocument> documents = new ArrayList<>();
        try (Cursor cursor = cursor(database, command)) {
            while (cursor.hasNext()) {
                documents.addAll(cursor.next().documents());
            }
        }
        return documents;
    }

    /** Like {@link #list}; empty if the account may not. */
    Optional<List<RawBsonDocument>> listIfAllowed(String database, BsonDocument command) {
        try {
            return Optional.of(list(database, command));
        } catch (CdcException e) {
            if (MongoErrors.codeOf(e) != MongoErrors.UNAUTHORIZED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    RawBsonDocument run(@Nullable ClientSession session, String database, BsonDocument command) {
        Link open = link();
        BsonString comment = new BsonString(name + commands.incrementAndGet());
        Future<RawBsonDocument> call = submit(open, session, database, command.append(COMMENT, comment));
        try {
            RawBsonDocument reply = await(call, open);
            while (reply == null) {
                boolean atWork = isAtWork(open, comment);
                reply = await(call, open, atWork ? open.silenceLimit() : Duration.ZERO);
                if (reply == null && !atWork) {
                    throw silent(open);
                }
            }
            return reply;
        } finally {
            abandon(call);
        }
    }

    private boolean isAtWork(Link open, BsonString comment) {
        BsonDocument question =
                BsonDocument.parse("{currentOp: 1, $ownOps: true}").append("command.comment", comment);
        Future<RawBsonDocument> call = submit(open, null, ADMIN, question);
        try {
            RawBsonDocument reply = await(call, open);
            return reply != null && !reply.getArray("inprog").isEmpty();
        } finally {
            abandon(call);
        }
    }

    private Future<RawBsonDocument> submit(
            Link open, @Nullable ClientSession session, String database, BsonDocument command) {
        MongoDatabase on = open.client().getDatabase(database);
        synchronized (this) {
            if (closed) {
                throw cancelled();
            }
            Future<RawBsonDocument> call = threads.submit(() -> session == null
                    ? on.runCommand(command, RawBsonDocument.class)
                    : on.runCommand(session, command, RawBsonDocument.class));
            calls.add(call);
            return call;
        }
    }

    private @Nullable RawBsonDocument await(Future<RawBsonDocument> call, Link open) {
        return await(call, open, open.silenceLimit());
    }

    /** Null if there is no reply in time. */
    private @Nullable RawBsonDocument await(Future<RawBsonDocument> call, Link open, Duration limit) {
        try {
            return call.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return null;
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } catch (CancellationException e) {
            throw cancelled();
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            if (cause instanceof MongoTimeoutException) {
                throw MongoErrors.unavailable(config, whyNoPrimary(open), cause);
            }
            throw cause instanceof MongoException failure
                    ? MongoErrors.explain(failure, config)
                    : CdcException.from(cause);
        }
    }

    private static String whyNoPrimary(Link open) {
        ClusterDescription cluster = open.client().getClusterDescription();
        List<String> reasons = cluster.getServerDescriptions().stream()
                .filter(member -> member.getException() != null)
                .map(member -> member.getAddress() + " failed with " + MongoErrors.describe(member.getException()))
                .toList();
        if (cluster.getSrvResolutionException() != null) {
            return MongoErrors.describe(cluster.getSrvResolutionException());
        }
        return reasons.isEmpty() ? "no primary of that replica set answers" : String.join("; ", reasons);
    }

    private synchronized void abandon(Future<?> call) {
        call.cancel(false);
        calls.removeIf(Future::isDone);
    }

    private synchronized Link link() {
        if (closed) {
            throw cancelled();
        }
        if (link == null) {
            try {
                ConnectionString uri = Clients.parse(config);
                MongoCredential account = uri.getCredential();
                link = new Link(
                        Clients.open(config, uri),
                        Clients.silenceLimit(uri),
                        account == null ? ADMIN : account.getSource());
            } catch (MongoException e) {
                throw MongoErrors.explain(e, config);
            }
        }
        return link;
    }

    private synchronized void inBackground(Runnable task) {
        if (!closed) {
            threads.execute(() -> {
                try {
                    task.run();
                } catch (RuntimeException e) {
                    LOG.debug("Could not tidy up on MongoDB", e);
                }
            });
        }
    }

    private CdcException silent(Link open) {
        return MongoErrors.unavailable(
                config,
                "it has sent nothing for %d seconds"
                        .formatted(open.silenceLimit().toSeconds()),
                null);
    }

    private static CdcException cancelled() {
        return new CdcException(ErrorCode.CANCELLED, "The connection to the source was closed.", "");
    }

    @Override
    public void close() {
        CountDownLatch done = new CountDownLatch(1);
        synchronized (this) {
            Link open = link;
            boolean wasOpen = !closed && open != null;
            if (open != null) {
                // The driver says goodbye, and would wait for a silent server.
                inBackground(() -> {
                    open.client().close();
                    done.countDown();
                });
            }
            closed = true;
            calls.forEach(call -> call.cancel(false));
            threads.shutdown();
            if (!wasOpen) {
                return;
            }
        }
        try {
            if (!done.await(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                LOG.debug("MongoDB at {} did not answer our goodbye", config.address());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
