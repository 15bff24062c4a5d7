package io.cdcstream.testing.rocketmq;

import static io.cdcstream.testing.Ports.LOOPBACK;
import static org.awaitility.Awaitility.await;

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider;
import org.apache.rocketmq.auth.config.AuthConfig;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.store.config.MessageStoreConfig;

/** The child JVM of {@link RocketMq}. Its {@code user.home} is its folder, so RocketMQ's default paths lie in there. */
final class RocketMqMain {
    private RocketMqMain() {}

    /** Takes the ports of the name server and the broker. */
    public static void main(String[] ports) {
        try {
            Path folder = Path.of(System.getProperty("user.home"));
            await().forever().until(() -> Files.notExists(folder.resolve(RocketMq.HELD)));
            System.setProperty(RemotingCommand.REMOTING_VERSION_KEY, Integer.toString(MQVersion.CURRENT_VERSION));
            NamesrvController nameServer = new NamesrvController(new NamesrvConfig(), listening(ports[0]));
            nameServer.initialize();
            nameServer.start();
            BrokerController broker = broker(folder, LOOPBACK + ":" + ports[0], ports[1]);
            if (!broker.initialize()) {
                throw new IllegalStateException("The broker cannot open its store");
            }
            broker.start();
            // On a busy machine its first registration can time out. It repeats that by itself.
            await().forever()
                    .until(() -> !nameServer
                            .getRouteInfoManager()
                            .getAllClusterInfo()
                            .getBrokerAddrTable()
                            .isEmpty());
            Files.createFile(folder.resolve(RocketMq.READY));
            await().forever().until(() -> Files.exists(folder.resolve(RocketMq.STOP)));
            broker.shutdown();
            Runtime.getRuntime().halt(0);
        } catch (Exception | LinkageError e) {
            e.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        }
    }

    private static BrokerController broker(Path folder, String nameServer, String port) throws Exception {
        BrokerConfig broker = new BrokerConfig();
        broker.setBrokerName("broker-a");
        broker.setBrokerIP1(LOOPBACK);
        broker.setBrokerIP2(LOOPBACK);
        broker.setNamesrvAddr(nameServer);
        broker.setAutoCreateTopicEnable(false);

        MessageStoreConfig store = new MessageStoreConfig();
        store.setMappedFileSizeCommitLog(64 << 20);
        store.setMaxHashSlotNum(500_000);
        store.setMaxIndexNum(2_000_000);
        store.setTimerWheelEnable(false);

        AuthConfig auth = new AuthConfig();
        auth.setConfigName(broker.getBrokerName());
        auth.setClusterName(broker.getBrokerClusterName());
        auth.setAuthConfigPath(folder.resolve("auth").toString());

        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(folder.resolve(RocketMq.SETTINGS))) {
            settings.load(file);
        }
        List.of(broker, store, auth).forEach(config -> MixAll.properties2Object(settings, config));
        if (auth.isAuthenticationEnabled()) {
            auth.setAuthenticationMetadataProvider(LocalAuthenticationMetadataProvider.class.getName());
            auth.setInitAuthenticationUser(
                    "{\"username\":\"%s\",\"password\":\"%s\"}".formatted(RocketMq.ACCESS_KEY, RocketMq.SECRET_KEY));
        }
        return new BrokerController(broker, listening(port), new NettyClientConfig(), store, auth);
    }

    private static NettyServerConfig listening(String port) {
        NettyServerConfig config = new NettyServerConfig();
        config.setBindAddress(LOOPBACK);
        config.setListenPort(Integer.parseInt(port));
        return config;
    }
}
