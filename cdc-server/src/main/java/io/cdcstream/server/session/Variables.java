package io.cdcstream.server.session;

import io.cdcstream.target.embedded.SessionSettings;
import java.math.BigInteger;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One session's system variables. */
public final class Variables implements SessionSettings {
    private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE);
    private static final long LONGEST_TIMEOUT = Integer.MAX_VALUE;
    private static final long LONGEST_NETWORK_SECONDS = Duration.ofDays(1).toSeconds();

    private final KnownVariables known;
    private final Client client;
    private final Map<String, String> changed = new ConcurrentHashMap<>();
    private boolean characterSetWasChosen;

    Variables(KnownVariables known, Client client) {
        this.known = known;
        this.client = client;
        reset();
    }

    @Override
    public String user() {
        return client.account().user();
    }

    @Override
    public void checkMayReadTables() {
        if (client.isMonitor()) {
            throw MonitorRules.denied("read tables");
        }
    }

    @Override
    public ZoneId timeZone() {
        return ZoneId.of(get("time_zone"));
    }

    @Override
    public long connectionId() {
        return client.id();
    }

    @Override
    public @Nullable String variable(String name) {
        return known.find(name).map(this::valueOf).orElse(null);
    }

    public boolean autocommit() {
        return get("autocommit").equals("1");
    }

    public CharacterSet resultCharacterSet() {
        String name = get("character_set_results");
        return name.isEmpty() ? CharacterSet.UTF8MB4 : CharacterSet.named(name);
    }

    /** How long the client may fall silent in the middle of a request. */
    public Duration readTime() {
        return networkTime("net_read_timeout");
    }

    /** How long the client may leave a reply unread. */
    public Duration writeTime() {
        return networkTime("net_write_timeout");
    }

    private Duration networkTime(String name) {
        return Duration.ofSeconds(Math.max(1, Math.min(number(name), LONGEST_NETWORK_SECONDS)));
    }

    CharacterSet clientCharacterSet() {
        return CharacterSet.named(get("character_set_client"));
    }

    /** Whether a SET named a character set, and not only the client's greeting. */
    boolean characterSetWasChosen() {
        return characterSetWasChosen;
    }

    boolean readOnly() {
        return get("transaction_read_only").equals("1");
    }

    OptionalLong selectLimit() {
        long limit = number("sql_select_limit");
        return limit == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(limit);
    }

    /** The shorter of Doris's query_timeout, in seconds, and MySQL's max_execution_time, in milliseconds. */
    Optional<Duration> queryTimeout() {
        return Stream.of(
                        Duration.ofSeconds(Math.min(number("query_timeout"), LONGEST_TIMEOUT)),
                        Duration.ofMillis(Math.min(number("max_execution_time"), LONGEST_TIMEOUT)))
                .filter(timeout -> !timeout.isZero())
                .min(Comparator.naturalOrder());
    }

    KnownVariables known() {
        return known;
    }

    String valueOf(Variable variable) {
        return changed.getOrDefault(variable.name(), variable.initial());
    }

    /** The values have passed {@link Variable#accept}. */
    void setAll(Map<String, String> values) {
        changed.putAll(values);
        characterSetWasChosen |= values.keySet().stream().anyMatch(name -> name.startsWith("character_set_"));
    }

    void speak(CharacterSet characterSet) {
        changed.putAll(namesOf(characterSet));
    }

    void reset() {
        changed.clear();
        speak(client.characterSet());
        if (!client.cipher().isEmpty()) {
            changed.put("have_ssl", "YES");
        }
    }

    /** What SET NAMES sets. */
    static Map<String, String> namesOf(CharacterSet characterSet) {
        return Map.of(
                "character_set_client", characterSet.sqlName(),
                "character_set_connection", characterSet.sqlName(),
                "character_set_results", characterSet.sqlName(),
                "collation_connection", characterSet.collation());
    }

    private String get(String name) {
        return valueOf(known.get(name));
    }

    private long number(String name) {
        return new BigInteger(get(name)).min(LARGEST).longValue();
    }
}
