package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.sql.Masking;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyRemotingClient;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.jspecify.annotations.Nullable;

/**
 * Requests to name servers and brokers, over RocketMQ's own transport. Its producer is not used: that picks other
 * queues and routes by itself, and keeps state for the whole process. One thread at a time, but for {@link #cancel}.
 */
final class Remoting implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int LONGEST_REMARK = 300;

    private final Settings settings;
    private final NettyRemotingClient client;
    private volatile @Nullable CompletableFuture<RemotingCommand> awaited;
    private volatile boolean cancelled;

    /** A request on its way. */
    record Call(String address, CompletableFuture<RemotingCommand> reply) {}

    Remoting(Settings settings) {
        this.settings = settings;
        Settings.Account account = settings.account();
        SessionCredentials credentials = account == null
                ? null
                : new SessionCredentials(
                        account.accessKey().reveal(), account.currentSecretKey().reveal());
        NettyClientConfig config = new NettyClientConfig();
        config.setScanAvailableNameSrv(false);
        config.setDisableNettyWorkerGroup(true);
        config.setDisableCallbackExecutor(true);
        client = new NettyRemotingClient(config);
        if (credentials != null) {
            client.registerRPCHook(new AclClientRPCHook(credentials));
        }
        client.start();
    }

    Call begin(String address, RemotingCommand request) {
        request.setVersion(MQVersion.CURRENT_VERSION);
        return new Call(address, client.invoke(address, request, TIMEOUT.toMillis()));
    }

    /** Gives the reply, whatever its code. */
    RemotingCommand await(Call call) {
        awaited = call.reply();
        try {
            if (cancelled) {
                throw new CancellationException();
            }
            return call.reply().get(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw unavailable(
                    "RocketMQ does not answer at %s.".formatted(call.address()),
                    "Check that it runs, and that this machine can reach that address.");
        } catch (CancellationException e) {
            throw new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", "", e);
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    RemotingCommand ask(String address, RemotingCommand request) {
        return await(begin(address, request));
    }

    /** Asks one name server after another, until one has the answer. Empty if those that answer know no such topic. */
    Optional<byte[]> askNameServers(Supplier<RemotingCommand> request) {
        CdcException failure = null;
        boolean unknown = false;
        for (String address : settings.nameServers()) {
            try {
                RemotingCommand reply = ask(address, request.get());
                if (reply.getCode() == ResponseCode.SUCCESS) {
                    return Optional.of(reply.getBody());
                } else if (reply.getCode() == ResponseCode.REQUEST_CODE_NOT_SUPPORTED) {
                    throw new CdcException(
                            ErrorCode.INVALID_STATEMENT,
                            "%s is not a name server.".formatted(address),
                            "Give a name server's address as name_server, not a broker's. Its port is usually 9876.");
                } else if (reply.getCode() != ResponseCode.TOPIC_NOT_EXIST) {
                    throw refusal(address, "to tell where the topic is", reply);
                }
                unknown = true;
            } catch (CdcException e) {
                if (!e.code().isTransient()) {
                    throw e;
                }
                failure = e;
            }
        }
        if (unknown) {
            return Optional.empty();
        }
        throw requireNonNull(failure);
    }

    /** Anything but a lack of rights may pass. */
    CdcException refusal(String address, String what, RemotingCommand reply) {
        String remark = String.valueOf(reply.getRemark()).lines().findFirst().orElse("");
        Settings.Account account = settings.account();
        remark = account == null ? remark : remark.replace(account.accessKey().reveal(), Masking.MASK);
        String cause = "RocketMQ at %s refused %s, with code %d: %s."
                .formatted(
                        address,
                        what,
                        reply.getCode(),
                        remark.substring(0, Math.min(remark.length(), LONGEST_REMARK))
                                .replaceFirst("\\.$", ""));
        // The access control of 4.x reports itself as a failure of the broker.
        boolean denied =
                (reply.getCode() == ResponseCode.NO_PERMISSION && !remark.contains("sending message is forbidden"))
                        || remark.contains("AclException");
        return denied
                ? new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        cause,
                        "Give access_key and secret_key of an account that may publish to %s, and create it if it is missing."
                                .formatted(settings.topic()))
                : unavailable(cause, "See that server's log.");
    }

    static CdcException unavailable(String cause, String fix) {
        return new CdcException(ErrorCode.TARGET_UNAVAILABLE, cause, fix);
    }

    /** Makes the wait under way and all later ones fail. */
    void cancel() {
        cancelled = true;
        CompletableFuture<RemotingCommand> reply = awaited;
        if (reply != null) {
            reply.cancel(false);
        }
    }

    /** Does not wait, since one of the client's threads takes up to three seconds to notice. */
    @Override
    public void close() {
        Threads.start("cdc-rocketmq-close", client::shutdown);
    }
}
