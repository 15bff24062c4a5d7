package io.cdcstream.target.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.rocketmq.common.TopicFilterType;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.body.ClusterInfo;
import org.apache.rocketmq.remoting.protocol.header.CreateTopicRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.HeartbeatRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.namesrv.GetRouteInfoRequestHeader;
import org.apache.rocketmq.remoting.protocol.heartbeat.HeartbeatData;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;

/** Finds and makes a feed's topic. */
final class Topic {
    private static final int DEFAULT_LIMIT = 4 << 20;

    /** A broker drops the connection at a frame of 16 MiB, unless it was started with a longer one. */
    private static final int FRAME_LIMIT = (16 << 20) - (64 << 10);

    private static final int LOOKS_AFTER_CREATION = 50;
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    private final Settings settings;
    private final Remoting remoting;

    Topic(Settings settings, Remoting remoting) {
        this.settings = settings;
        this.remoting = remoting;
    }

    Optional<Route> find() {
        return remoting.askNameServers(() -> {
                    GetRouteInfoRequestHeader header = new GetRouteInfoRequestHeader();
                    header.setTopic(settings.topic());
                    return RemotingCommand.createRequestCommand(RequestCode.GET_ROUTEINFO_BY_TOPIC, header);
                })
                .map(body -> Route.of(TopicRouteData.decode(body, TopicRouteData.class)));
    }

    /** @param used the queues that the job has been writing, which a topic that was deleted gets again */
    Route findOrCreate(List<QueueId> used) {
        return find().orElseGet(() -> {
            Map<String, String> masters = used.isEmpty() ? clusterMasters() : Route.mastersOf(brokers());
            // A name server that has just started learns of a broker and its topics in one step.
            return find().orElseGet(() -> create(masters, used));
        });
    }

    private Route create(Map<String, String> masters, List<QueueId> used) {
        Map<String, Integer> queues = new TreeMap<>();
        used.forEach(queue -> queues.merge(queue.broker(), queue.number() + 1, Math::max));
        if (used.isEmpty()) {
            masters.keySet().forEach(broker -> queues.put(broker, settings.queues()));
        }
        if (!masters.keySet().containsAll(queues.keySet())) {
            CdcException down = noBroker("of the topic %s".formatted(settings.topic()));
            throw Remoting.unavailable(down.what(), "Start the brokers. " + Route.IF_GONE);
        }
        queues.forEach((broker, count) -> createOn(requireNonNull(masters.get(broker)), count));
        for (int look = 0; look < LOOKS_AFTER_CREATION; look++) {
            Optional<Route> route =
                    find().filter(found -> found.queues().keySet().containsAll(queues.keySet()));
            if (route.isPresent()) {
                return route.get();
            }
            pause(BETWEEN_LOOKS);
        }
        throw noBroker("of the new topic %s".formatted(settings.topic()));
    }

    private void createOn(String address, int queues) {
        CreateTopicRequestHeader header = new CreateTopicRequestHeader();
        header.setTopic(settings.topic());
        header.setDefaultTopic(TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC);
        header.setReadQueueNums(queues);
        header.setWriteQueueNums(queues);
        header.setPerm(PermName.PERM_READ | PermName.PERM_WRITE);
        header.setTopicFilterType(TopicFilterType.SINGLE_TAG.name());
        header.setAttributes("+message.type=NORMAL");
        demand(
                address,
                "to create the topic " + settings.topic(),
                RemotingCommand.createRequestCommand(RequestCode.UPDATE_AND_CREATE_TOPIC, header));
    }

    /** The addresses of the brokers that a missing topic is made on, by their names. */
    Map<String, String> clusterMasters() {
        Collection<BrokerData> brokers = brokers();
        Set<String> clusters = new TreeSet<>();
        brokers.forEach(broker -> clusters.add(broker.getCluster()));
        String named = settings.cluster();
        if (named.isEmpty() ? clusters.size() > 1 : !clusters.isEmpty() && !clusters.contains(named)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The topic %s is missing, and the name server knows the clusters %s."
                            .formatted(settings.topic(), String.join(", ", clusters)),
                    "Give one of them as cluster, or create the topic.");
        }
        Map<String, String> masters = Route.mastersOf(brokers.stream()
                .filter(broker -> named.isEmpty() || named.equals(broker.getCluster()))
                .toList());
        if (masters.isEmpty()) {
            throw noBroker("to make the topic %s on".formatted(settings.topic()));
        }
        return masters;
    }

    private Collection<BrokerData> brokers() {
        return remoting.askNameServers(
                        () -> RemotingCommand.createRequestCommand(RequestCode.GET_BROKER_CLUSTER_INFO, null))
                .map(body -> ClusterInfo.decode(body, ClusterInfo.class)
                        .getBrokerAddrTable()
                        .values())
                .orElse(List.of());
    }

    /** Throws unless the broker answers and knows the account. */
    void greet(String address) {
        HeartbeatData nobody = new HeartbeatData();
        nobody.setClientID("cdc-stream");
        RemotingCommand request =
                RemotingCommand.createRequestCommand(RequestCode.HEART_BEAT, new HeartbeatRequestHeader());
        request.setBody(nobody.encode());
        demand(address, "the login", request);
    }

    /** The longest body that all of these brokers take. One that keeps its settings from the account has the default. */
    int limit(Collection<String> addresses) {
        return settings.maxMessageBytes()
                .orElseGet(() -> Math.min(
                        FRAME_LIMIT,
                        addresses.stream().mapToInt(this::limitOf).min().orElse(DEFAULT_LIMIT)));
    }

    private int limitOf(String address) {
        RemotingCommand reply =
                remoting.ask(address, RemotingCommand.createRequestCommand(RequestCode.GET_BROKER_CONFIG, null));
        String config = reply.getCode() == ResponseCode.SUCCESS && reply.getBody() != null
                ? new String(reply.getBody(), UTF_8)
                : "";
        return config.lines()
                .filter(line -> line.matches("maxMessageSize=\\d{1,9}"))
                .map(line -> Integer.parseInt(line.substring(line.indexOf('=') + 1)))
                .findFirst()
                .orElse(DEFAULT_LIMIT);
    }

    private void demand(String address, String what, RemotingCommand request) {
        RemotingCommand reply = remoting.ask(address, request);
        if (reply.getCode() != ResponseCode.SUCCESS) {
            throw remoting.refusal(address, what, reply);
        }
    }

    private CdcException noBroker(String which) {
        return Remoting.unavailable(
                "The name server %s knows no running broker %s."
                        .formatted(String.join(";", settings.nameServers()), which),
                "Start the brokers.");
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }
}
