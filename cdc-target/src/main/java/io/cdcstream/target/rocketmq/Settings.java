package io.cdcstream.target.rocketmq;

import io.cdcstream.source.Secret;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checked values of the {@link Key}s.
 *
 * @param nameServers each as {@code host:port}
 * @param queues on each broker, for a topic that has to be made
 * @param cluster where such a topic is made; empty for the only one
 * @param maxMessageBytes empty if the brokers are to be asked
 */
record Settings(
        List<String> nameServers,
        String topic,
        boolean canal,
        boolean ordersTables,
        boolean epochTimes,
        boolean schemaChanges,
        int queues,
        String cluster,
        OptionalInt maxMessageBytes,
        @Nullable Account account) {
    private static final String DEFAULT_PORT = ":9876";

    /** @param variable unless empty, it overrides {@code secretKey}, and is read for each connection */
    record Account(Secret accessKey, Secret secretKey, String variable) {
        Secret currentSecretKey() {
            return variable.isEmpty() ? secretKey : Secret.fromEnvironment(variable, Key.SECRET_KEY_ENV.toString());
        }
    }

    static Settings parse(KeyValues given, Report report) {
        Map<String, String> texts =
                given.check(Stream.of(Key.values()).map(Key::toString).toList(), "Unknown ROCKETMQ key", report);
        Function<Key, String> value = key -> key.valueIn(texts, report);
        Stream.of(Key.values()).forEach(key -> key.valueIn(texts, report));
        Account account = account(value, report);
        boolean canal = value.apply(Key.FORMAT).toLowerCase(Locale.ROOT).startsWith("canal");
        boolean epochTimes = value.apply(Key.TEMPORAL_FORMAT).equalsIgnoreCase("epoch");
        if (canal && epochTimes) {
            report.refuse("Canal's format has dates and times only as text.", "Leave out temporal_format.");
        }
        report.throwIfRefused();
        String limit = value.apply(Key.MAX_MESSAGE_BYTES);
        return new Settings(
                Stream.of(value.apply(Key.NAME_SERVER).split("\\s*[;,]\\s*"))
                        .map(server -> server.matches(".*:\\d+") ? server : server + DEFAULT_PORT)
                        .toList(),
                value.apply(Key.TOPIC),
                canal,
                value.apply(Key.ORDER).equalsIgnoreCase("table"),
                epochTimes,
                Boolean.parseBoolean(value.apply(Key.INCLUDE_SCHEMA_CHANGES)),
                Integer.parseInt(value.apply(Key.QUEUES)),
                value.apply(Key.CLUSTER),
                limit.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(limit)),
                account);
    }

    private static @Nullable Account account(Function<Key, String> value, Report report) {
        String accessKey = value.apply(Key.ACCESS_KEY);
        String secretKey = value.apply(Key.SECRET_KEY);
        String variable = value.apply(Key.SECRET_KEY_ENV);
        if (accessKey.isEmpty() != (secretKey.isEmpty() && variable.isEmpty())) {
            report.refuse(
                    "The brokers' account is incomplete.",
                    "Give access_key with secret_key or secret_key_env, or none of them.");
        }
        return accessKey.isEmpty() ? null : new Account(new Secret(accessKey), new Secret(secretKey), variable);
    }
}
