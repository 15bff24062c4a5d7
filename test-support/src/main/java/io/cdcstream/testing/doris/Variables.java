package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.wire.MysqlChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The variables of a connection: those that a driver asks for, and those that bear on a load. */
final class Variables {
    /** Each line has a name, its default, and the values that the stand-in can act on. */
    private static final List<String[]> KNOWN =
            """
            auto_increment_increment;1;1
            autocommit;true;1|true
            character_set_client;utf8mb4;utf8.*
            character_set_connection;utf8mb4;utf8.*
            character_set_results;utf8mb4;utf8.*|null
            character_set_server;utf8mb4;utf8.*
            collation_connection;utf8mb4_0900_bin;utf8.*
            collation_server;utf8mb4_0900_bin;utf8.*
            enable_insert_strict;true;true|false
            enable_unicode_name_support;false;true|false
            enable_unique_key_partial_update;false;false
            group_commit;off_mode;off_mode
            init_connect;;
            insert_max_filter_ratio;1.0;[01](\\.\\d+)?
            insert_timeout;14400;\\d+
            interactive_timeout;3600;\\d+
            license;Apache License, Version 2.0;
            lower_case_table_names;0;
            max_allowed_packet;16777216;\\d+
            net_buffer_length;16384;\\d+
            net_write_timeout;600;\\d+
            performance_schema;OFF;
            query_cache_size;0;0
            query_cache_type;0;0
            query_timeout;900;\\d+
            show_hidden_columns;false;true|false
            sql_mode;;(STRICT_TRANS_TABLES)?
            sql_select_limit;9223372036854775807;\\d+
            system_time_zone;Asia/Shanghai;
            time_zone;Asia/Shanghai;.+
            transaction_isolation;REPEATABLE-READ;
            transaction_read_only;0;0
            tx_isolation;REPEATABLE-READ;
            tx_read_only;0;0
            wait_timeout;28800;\\d+
            """.lines().map(line -> line.split(";", -1)).toList();

    private final Map<String, String> globals;
    private final SortedMap<String, String> values;

    Variables(Map<String, String> globals) {
        this.globals = globals;
        this.values = new TreeMap<>(globals);
    }

    static Map<String, String> defaults(ClusterOptions options) {
        Map<String, String> defaults = new HashMap<>();
        KNOWN.forEach(variable -> defaults.put(variable[0], variable[1]));
        defaults.put("version", MysqlChannel.SERVER_VERSION);
        defaults.put("version_comment", "Doris version " + options.build());
        return defaults;
    }

    SortedMap<String, String> all() {
        return values;
    }

    String get(String name) {
        String value = values.get(name.toLowerCase(Locale.ROOT));
        if (value == null) {
            throw DorisError.unknown("the variable " + name);
        }
        return value;
    }

    boolean isOn(String name) {
        return Boolean.parseBoolean(get(name));
    }

    /** Reads what follows SET. */
    void set(Tokens tokens) {
        if (tokens.accept("NAMES")) {
            assign("character_set_client", tokens.literal(), false);
            if (tokens.accept("COLLATE")) {
                assign("collation_connection", tokens.literal(), false);
            }
            return;
        }
        do {
            boolean global = !tokens.accept("SESSION") && tokens.accept("GLOBAL");
            String name = tokens.next().text().toLowerCase(Locale.ROOT);
            tokens.expect("=");
            assign(name, tokens.accept("DEFAULT") ? globals.getOrDefault(name, "DEFAULT") : tokens.literal(), global);
        } while (tokens.accept(","));
    }

    private void assign(String name, String value, boolean global) {
        if (KNOWN.stream().noneMatch(variable -> variable[0].equals(name) && value.matches("(?i)" + variable[2]))) {
            throw DorisError.unknown("the setting " + name + " = " + value);
        }
        values.put(name, value);
        if (global) {
            globals.put(name, value);
        }
    }
}
