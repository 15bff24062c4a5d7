package io.cdcstream.server.session;

import static io.cdcstream.server.session.Variable.fixed;
import static io.cdcstream.server.session.Variable.fixedFlag;
import static io.cdcstream.server.session.Variable.flag;
import static io.cdcstream.server.session.Variable.number;
import static io.cdcstream.server.session.Variable.text;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Every system variable. One that could change an answer is honoured, or accepts only the values that are true. */
final class KnownVariables {
    static final String NO_LIMIT = "18446744073709551615";

    /** The modes that describe what the server does anyway, or concern features that it lacks. */
    private static final List<String> SQL_MODES = List.of(
            "ONLY_FULL_GROUP_BY",
            "STRICT_TRANS_TABLES",
            "STRICT_ALL_TABLES",
            "NO_ZERO_IN_DATE",
            "NO_ZERO_DATE",
            "NO_ENGINE_SUBSTITUTION",
            "NO_AUTO_VALUE_ON_ZERO",
            "NO_AUTO_CREATE_USER",
            "IGNORE_SPACE");

    private static final Map<String, String> ALIASES = Map.of(
            "tx_isolation", "transaction_isolation",
            "tx_read_only", "transaction_read_only");

    private final SortedMap<String, Variable> byName = new TreeMap<>();

    KnownVariables(ServerLimits limits) {
        Stream.of(honoured(), withoutEffect(), facts(limits))
                .flatMap(List::stream)
                .forEach(variable -> byName.put(variable.name(), variable));
    }

    Collection<Variable> all() {
        return byName.values();
    }

    Optional<Variable> find(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return Optional.ofNullable(byName.get(ALIASES.getOrDefault(lower, lower)));
    }

    Variable get(String name) {
        return find(name)
                .orElseThrow(() -> new SqlFailure(
                        SqlError.UNKNOWN_VARIABLE,
                        "Unknown system variable '%s'. SHOW VARIABLES lists them.".formatted(name)));
    }

    private static List<Variable> honoured() {
        return List.of(
                flag("autocommit", true),
                text("character_set_client", "utf8mb4", KnownVariables::characterSet),
                text("character_set_results", "utf8mb4", typed -> typed.isEmpty() ? "" : characterSet(typed)),
                number("max_execution_time", 0),
                number("net_read_timeout", 30),
                number("net_write_timeout", 60),
                number("query_timeout", 0),
                flag("show_hidden_columns", false),
                text("sql_mode", "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES", KnownVariables::sqlMode),
                number("sql_select_limit", NO_LIMIT),
                text("time_zone", ZoneId.systemDefault().getId(), KnownVariables::timeZone),
                text("transaction_isolation", "READ-COMMITTED", KnownVariables::isolation),
                flag("transaction_read_only", false));
    }

    /** Drivers, dumps and Doris scripts set these. */
    private static List<Variable> withoutEffect() {
        return List.of(
                text("character_set_connection", "utf8mb4", KnownVariables::characterSet),
                text("collation_connection", "utf8mb4_bin", KnownVariables::collation),
                flag("enable_fallback_to_original_planner", false),
                flag("enable_nereids_planner", true),
                flag("enable_profile", false),
                number("exec_mem_limit", 2147483648L),
                flag("foreign_key_checks", true),
                number("interactive_timeout", 28800),
                number("parallel_pipeline_task_num", 0),
                flag("session_track_schema", false),
                text("session_track_system_variables", "", UnaryOperator.identity()),
                flag("sql_notes", true),
                flag("sql_quote_show_create", true),
                flag("unique_checks", true),
                number("wait_timeout", 28800));
    }

    private static List<Variable> facts(ServerLimits limits) {
        return List.of(
                fixed("auto_increment_increment", 1),
                fixed("character_set_database", "utf8mb4"),
                fixed("character_set_server", "utf8mb4"),
                fixed("character_set_system", "utf8mb4"),
                fixed("collation_database", "utf8mb4_bin"),
                fixed("collation_server", "utf8mb4_bin"),
                fixed("connect_timeout", limits.loginTime().toSeconds()),
                fixed("default_storage_engine", "OLAP"),
                fixedFlag("enable_insert_strict", true),
                fixedFlag("enable_unicode_name_support", true),
                fixed("have_ssl", "DISABLED"),
                fixed("init_connect", ""),
                fixed("license", "Apache-2.0"),
                fixed("lower_case_table_names", 0),
                fixed("max_allowed_packet", limits.statementBytes()),
                fixed("max_connections", limits.connections()),
                fixed("net_buffer_length", 16384),
                fixedFlag("performance_schema", false),
                fixed("protocol_version", 10),
                fixed("query_cache_size", 0),
                fixed("query_cache_type", "OFF"),
                fixedFlag("read_only", false),
                fixedFlag("sql_auto_is_null", false),
                fixedFlag("sql_safe_updates", false),
                fixed("system_time_zone", ZoneId.systemDefault().getId()),
                fixed("version", Product.SERVER_VERSION),
                // A Doris cluster that reads "doris" here expects Doris's type names in the protocol.
                fixed("version_comment", "cdc-stream"),
                fixed("version_compile_machine", System.getProperty("os.arch")),
                fixed("version_compile_os", System.getProperty("os.name")));
    }

    private static String characterSet(String typed) {
        return CharacterSet.named(typed).sqlName();
    }

    private static String collation(String typed) {
        CharacterSet.named(typed.split("_", 2)[0]);
        return typed.toLowerCase(Locale.ROOT);
    }

    private static String sqlMode(String typed) {
        Set<String> modes = new LinkedHashSet<>(
                List.of(typed.toUpperCase(Locale.ROOT).strip().split("\\s*,\\s*")));
        modes.remove("");
        for (String mode : modes) {
            if (!SQL_MODES.contains(mode)) {
                throw new IllegalArgumentException("The mode %s is not supported. Leave it out.".formatted(mode));
            }
        }
        return String.join(",", modes);
    }

    private static String timeZone(String typed) {
        try {
            if (typed.equalsIgnoreCase("SYSTEM")) {
                return ZoneId.systemDefault().getId();
            }
            if (typed.matches("[+-][0-9]{1,2}:[0-9]{2}")) {
                // Java wants two digits of hours, and would print +00:00 as Z.
                String offset = typed.replaceFirst("^([+-])([0-9]):", "$10$2:");
                return ZoneOffset.of(offset).equals(ZoneOffset.UTC) ? "+00:00" : offset;
            }
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                            .filter(typed::equalsIgnoreCase)
                            .findFirst()
                            .orElse(typed))
                    .getId();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("Give a zone such as 'Asia/Shanghai' or an offset such as '+08:00'.", e);
        }
    }

    private static String isolation(String typed) {
        String level = typed.toUpperCase(Locale.ROOT);
        if (!level.equals("READ-COMMITTED") && !level.equals("READ-UNCOMMITTED")) {
            throw new IllegalArgumentException(
                    "Each statement sees what was committed when it began, so use READ COMMITTED.");
        }
        return level;
    }
}
