package io.cdcstream.udtf.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Quoting;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.SourceType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements that a Doris user runs to read one source table through the plugin. */
public final class UdtfSql {
    private static final int MAX_ROWS = 100_000;
    private static final String PASSWORD_VARIABLE = "CDC_SECRET_SOURCE";
    private static final String NUMBER = "CAST(%s AS INT)".formatted(TypedColumns.text("r", RowJson.NUMBER));
    private static final String SIGN =
            "CAST(%s AS TINYINT)".formatted(TypedColumns.text("r", ResultSchema.DELETE_SIGN));

    private final CallProperties given;
    private final Arguments arguments;
    private final TypedColumns columns;
    private final List<Problem> warnings;
    private final String name;

    private UdtfSql(CallProperties given, SourceTable table, @Nullable String target) {
        this.given = given;
        this.arguments = table.arguments();
        this.warnings = table.check();
        this.columns = new TypedColumns(table.describe());
        this.name = target == null ? arguments.table().name() : target;
    }

    /**
     * Checks the source and reads the table's columns.
     *
     * @param rootCertificate PEM text to add to the properties
     * @param target the Doris table, if it is not named like the source's
     */
    public static UdtfSql forTable(String properties, @Nullable String rootCertificate, @Nullable String target) {
        CallProperties parsed = CallProperties.parse(properties);
        CallProperties given = rootCertificate == null
                ? parsed
                : parsed.without("ssl_rootcert")
                        .withDefault("ssl_rootcert", rootCertificate)
                        .withDefault("ssl_mode", "verify-ca");
        if (given.find("jdbc_url").filter(url -> !Masking.url(url).equals(url)).isPresent()) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "jdbc_url holds credentials, which would be printed.",
                    "Take them out of the URL.");
        }
        // A copy ignores a log offset, which only the query uses.
        boolean once = given.find(CallProperties.OFFSET)
                .filter("snapshot"::equalsIgnoreCase)
                .isPresent();
        Arguments arguments = (once ? given : given.without(CallProperties.OFFSET)).forCopy();
        return new Calls().on(arguments, table -> new UdtfSql(given, table, target));
    }

    public static String functions(String jar) {
        return "-- The functions, in the current database.\n"
                + function("cdc_changes(string, int)", "CdcChanges", jar)
                + function("cdc_splits(string)", "CdcSplits", jar)
                + function("cdc_snapshot(string, string)", "CdcSnapshot", jar);
    }

    private static String function(String signature, String className, String jar) {
        return """
                CREATE TABLES FUNCTION IF NOT EXISTS %s RETURNS array<string> PROPERTIES (
                  "type" = "JAVA_UDF", "file" = %s, "symbol" = "io.cdcstream.udtf.%s", "always_nullable" = "true");
                """.formatted(signature, Quoting.string(jar), className);
    }

    /** What to know before running the statements. */
    public List<String> notes() {
        List<String> notes =
                new ArrayList<>(warnings.stream().map(Problem::toString).toList());
        if (given.find("password").isPresent()) {
            notes.add("The SQL has password_env in place of the password. Export %s to every backend."
                    .formatted(PASSWORD_VARIABLE));
        }
        if (readsLog() && !columns.schema().logsWholeOldRow()) {
            notes.add(
                    "Without REPLICA IDENTITY FULL, an update of a row that has a large value can stop cdc_changes until the table is copied again.");
        }
        return notes;
    }

    public boolean readsLog() {
        return arguments.offset().readsLog();
    }

    public String query() {
        String offset = given.find(CallProperties.OFFSET)
                .filter(text -> !text.equalsIgnoreCase("initial"))
                .orElse("latest");
        List<String> select = new ArrayList<>(columns.selectList());
        select.add(SIGN + " AS " + ResultSchema.DELETE_SIGN);
        select.add(NUMBER + " AS " + RowJson.NUMBER);
        List<String> added = new ArrayList<>(List.of(RowJson.OPERATION, RowJson.OFFSET, RowJson.WARNING));
        if (arguments.metadata()) {
            added.addAll(List.of("__CDC_COMMIT_TIME__", "__CDC_BEFORE__"));
        }
        added.forEach(key -> select.add(TypedColumns.text("r", key) + " AS " + key));
        return """
                -- Look at changes, with their types. A row whose __CDC_OP__ is p holds only an offset.
                SELECT
                  %s
                FROM (
                  SELECT json_parse(line) AS r FROM (SELECT 1 AS one) d
                  LATERAL VIEW cdc_changes(%s, 1000) v AS line) parsed
                ORDER BY %s;
                """.formatted(
                lines(select),
                Quoting.string(properties().put(CallProperties.OFFSET, offset).toString()),
                RowJson.NUMBER);
    }

    public String copy() {
        ObjectNode json = readsLog() ? properties() : properties().put(CallProperties.OFFSET, "snapshot");
        String copy = """
                -- Copy the table. The splits are stored first, so that the backends share them.
                CREATE TABLE %1$s (
                  %2$s
                ) UNIQUE KEY (%3$s) DISTRIBUTED BY HASH (%3$s) BUCKETS 8
                PROPERTIES ("enable_unique_key_merge_on_write" = "true");
                CREATE TABLE %4$s (`number` INT, `split` STRING)
                DUPLICATE KEY (`number`) DISTRIBUTED BY HASH (`number`) BUCKETS 8;
                INSERT INTO %4$s
                SELECT CAST(%5$s AS INT), line FROM (SELECT 1 AS one) d
                LATERAL VIEW cdc_splits(%6$s) v AS line;
                -- If a backend holds too many splits at once, run this for each range: WHERE `number` BETWEEN 1 AND 50, and so on.
                INSERT INTO %1$s (%7$s)
                SELECT
                  %8$s
                FROM (
                  SELECT json_parse(line) AS r FROM (SELECT `split` FROM %4$s) s
                  LATERAL VIEW cdc_snapshot(%6$s, `split`) v AS line) parsed;
                """.formatted(
                        table(""),
                        lines(columns.definitions()),
                        columns.keyNames(),
                        table("_cdc_splits"),
                        TypedColumns.text("line", RowJson.NUMBER),
                        Quoting.string(json.toString()),
                        columns.names(),
                        lines(columns.selectList()));
        return !readsLog()
                ? copy
                : copy
                        + """
                CREATE TABLE %1$s (`id` INT, `line` STRING)
                DUPLICATE KEY (`id`) DISTRIBUTED BY HASH (`id`) BUCKETS 1;
                CREATE TABLE %2$s (`id` INT, `log_offset` STRING)
                UNIQUE KEY (`id`) DISTRIBUTED BY HASH (`id`) BUCKETS 1;
                INSERT INTO %2$s SELECT 1, %3$s FROM %4$s WHERE `number` = 1;
                """.formatted(
                                        table("_cdc_batch"),
                                        table("_cdc_offset"),
                                        TypedColumns.text("`split`", RowJson.OFFSET),
                                        table("_cdc_splits"));
    }

    public String follow() {
        String json = properties().toString();
        String untilOffset = json.substring(0, json.length() - 1) + ",\"offset\":";
        // One INSERT applies its rows in no certain order, so only the last change of each key goes in.
        String follow = """
                -- Load the next changes. Repeat these statements, one run at a time; after any failure, start again from the first.
                TRUNCATE TABLE %1$s;
                INSERT INTO %1$s
                SELECT CAST(%2$s AS INT), line FROM %3$s
                LATERAL VIEW cdc_changes(concat(%4$s, `log_offset`, '}'), %5$s) v AS line;
                INSERT INTO %6$s (%7$s, %8$s)
                SELECT
                  %9$s,
                  %10$s
                FROM (
                  SELECT r, row_number() OVER (PARTITION BY %11$s ORDER BY `id` DESC) AS newness
                  FROM (SELECT `id`, json_parse(`line`) AS r FROM %1$s) parsed
                  WHERE %12$s <> 'p') ranked
                WHERE newness = 1;
                INSERT INTO %3$s SELECT 1, %13$s FROM %1$s ORDER BY `id` DESC LIMIT 1;
                SELECT DISTINCT %14$s AS warning FROM %1$s
                WHERE %14$s IS NOT NULL;
                """.formatted(
                        table("_cdc_batch"),
                        TypedColumns.text("line", RowJson.NUMBER),
                        table("_cdc_offset"),
                        Quoting.string(untilOffset),
                        MAX_ROWS,
                        table(""),
                        columns.names(),
                        ResultSchema.DELETE_SIGN,
                        lines(columns.selectList()),
                        SIGN,
                        columns.keyValues(),
                        TypedColumns.text("r", RowJson.OPERATION),
                        TypedColumns.text("`line`", RowJson.OFFSET),
                        TypedColumns.text("`line`", RowJson.WARNING));
        return arguments.source().type() == SourceType.POSTGRES ? follow + advance() : follow;
    }

    private String advance() {
        return """
                -- WARNING: PostgreSQL keeps all WAL after the slot %1$s, until its disk is full, and the plugin never moves it.
                -- Once the statements above have committed, run the statement that this one gives on PostgreSQL.
                SELECT concat('SELECT pg_replication_slot_advance(''%1$s'', ''0/0''::pg_lsn + ', %2$s, ');') AS run_on_postgresql
                FROM %3$s;
                """.formatted(
                        requireNonNull(arguments.source().slot()),
                        TypedColumns.text("`log_offset`", "lsn"),
                        table("_cdc_offset"));
    }

    /** As given, without the offset and the password. */
    private ObjectNode properties() {
        CallProperties shown =
                given.without(CallProperties.OFFSET).without("password").withDefault("password_env", PASSWORD_VARIABLE);
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        shown.values().entries().forEach(entry -> json.put(KeyValues.normalize(entry.getKey()), entry.getValue()));
        return json;
    }

    private String table(String suffix) {
        return Quoting.name(name + suffix);
    }

    private static String lines(List<String> items) {
        return String.join(",\n  ", items);
    }
}
