package io.cdcstream.tvf;

import static io.cdcstream.tvf.SourceType.MONGODB;
import static io.cdcstream.tvf.SourceType.MYSQL;
import static io.cdcstream.tvf.SourceType.POSTGRES;

import io.cdcstream.source.Secret;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every parameter of {@code cdc_stream} and key of {@code FROM}. Validation and the tests of the reference pages walk the lists. */
final class Parameters {
    static final String FILE_PREFIX = "FILE:";

    static final Parameter<String> JDBC_URL = text(
                    "jdbc_url", "a URL such as jdbc:mysql://host:3306 or jdbc:postgresql://host:5432/database")
            .only(MYSQL, POSTGRES)
            .required();
    static final Parameter<String> URI = text("uri", "a URI such as mongodb://host:27017/?replicaSet=rs0")
            .only(MONGODB)
            .required();
    static final Parameter<SourceType> TYPE = Parameter.of(
                    "type", oneOf(SourceType.values()), "mysql, postgres or mongodb")
            .required();
    static final Parameter<String> TABLE =
            text("table", "the name of one source table").required();
    static final Parameter<StartOffset> OFFSET = Parameter.of(
                    "offset",
                    Offsets::parse,
                    "initial, snapshot, latest, earliest (not on PostgreSQL), or JSON such as"
                            + " {\"file\":\"binlog.000001\",\"pos\":\"154\"}, {\"gtids\":\"...\"}, {\"lsn\":\"12345678\"}"
                            + " or {\"resume_token\":\"82...\"}")
            .required();
    static final Parameter<String> DATABASE =
            text("database", "the database that holds the table").requiredFor(MYSQL, MONGODB);
    static final Parameter<String> SCHEMA = text("schema", "the schema that holds the table, such as public")
            .only(POSTGRES)
            .required();
    static final Parameter<String> DRIVER_URL = text(
                    "driver_url",
                    "the name, path or URL of a driver jar; a name that is not there means the bundled driver")
            .only(MYSQL, POSTGRES)
            .required();
    static final Parameter<String> DRIVER_CLASS = text(
                    "driver_class", MYSQL.driverClass() + " or " + POSTGRES.driverClass())
            .only(MYSQL, POSTGRES)
            .required();
    static final Parameter<String> USER =
            text("user", "an account on the source").requiredFor(MYSQL, POSTGRES);
    static final Parameter<Secret> PASSWORD = Parameter.of(
            "password", text -> Optional.of(new Secret(text)), "the account's password, which may be empty");
    static final Parameter<String> PASSWORD_ENV = Parameter.of(
            "password_env",
            text -> matching(text, "CDC_SECRET_\\w+"),
            "the name of an environment variable that begins with CDC_SECRET_");
    static final Parameter<Integer> SPLIT_SIZE = positive("snapshot_split_size").orElse("8096");
    static final Parameter<Integer> PARALLELISM =
            positive("snapshot_parallelism").orElse("1");
    static final Parameter<String> SPLIT_KEY = text("snapshot_split_key", "a column's name");
    static final Parameter<Boolean> SKIP_BACKFILL = flag("skip_snapshot_backfill");
    static final Parameter<Tls.Mode> SSL_MODE = Parameter.of(
                    "ssl_mode", Parameters::tlsMode, "disable, require or verify-ca, in lower case")
            .orElse("disable");
    static final Parameter<String> SSL_ROOTCERT = Parameter.of(
            "ssl_rootcert",
            Parameters::rootCertificate,
            "PEM text, or the name of a file made by CREATE FILE; it should start with FILE:, as in FILE:ca.pem");
    static final Parameter<ServerIds> SERVER_ID = Parameter.of(
                    "server_id", ServerIds::parse, "a number or a range such as 5400-5408, within 1 to 2147483647")
            .only(MYSQL);
    static final Parameter<String> SLOT_NAME = objectName("slot_name");
    static final Parameter<String> PUBLICATION_NAME = objectName("publication_name");
    static final Parameter<Boolean> DELETE_SIGN = flag("include_delete_sign");
    static final Parameter<Boolean> METADATA = flag("include_metadata");
    static final Parameter<Integer> MAX_WAIT = Parameter.of(
                    "max_wait", text -> integer(text, 0), "a whole number of seconds, without a unit")
            .orElse("15");
    static final Parameter<OnTruncate> ON_TRUNCATE =
            Parameter.of("on_truncate", OnTruncate::named, "apply, ignore or stop");

    static final Parameter<StartOffset> OFFSET_OR_LATEST = OFFSET.orElse("latest");
    static final Parameter<OnTruncate> ON_TRUNCATE_OR_APPLY = ON_TRUNCATE.orElse("apply");
    static final Parameter<NamePatterns> INCLUDE_TABLES = tables("include_tables");
    static final Parameter<NamePatterns> EXCLUDE_TABLES = tables("exclude_tables");
    static final Parameter<SchemaChangeBehavior> SCHEMA_CHANGE_BEHAVIOR = Parameter.of(
                    "schema_change_behavior", oneOf(SchemaChangeBehavior.values()), "evolve, ignore or stop")
            .orElse("evolve");
    static final Parameter<Boolean> SHARD_COLUMNS = flag("shard_columns");
    static final Parameter<String> SHARD_NAME =
            Parameter.of("shard_name", text -> matching(text, "\\P{Cc}{1,64}"), "a name of 1 to 64 characters");

    /** Those of {@code cdc_stream}, in the order in which Doris reports missing ones. */
    static final List<Parameter<?>> ALL = List.of(
            JDBC_URL,
            URI,
            TYPE,
            TABLE,
            OFFSET,
            DATABASE,
            SCHEMA,
            DRIVER_URL,
            DRIVER_CLASS,
            USER,
            PASSWORD,
            PASSWORD_ENV,
            SPLIT_SIZE,
            PARALLELISM,
            SPLIT_KEY,
            SKIP_BACKFILL,
            SSL_MODE,
            SSL_ROOTCERT,
            SERVER_ID,
            SLOT_NAME,
            PUBLICATION_NAME,
            DELETE_SIGN,
            METADATA,
            MAX_WAIT,
            ON_TRUNCATE);

    private static final Set<Parameter<?>> CALL_ONLY =
            Set.of(TYPE, TABLE, OFFSET, SPLIT_KEY, DELETE_SIGN, METADATA, MAX_WAIT, ON_TRUNCATE);

    /** The keys of {@code FROM}, besides {@link TableKeys}. */
    static final List<Parameter<?>> DATABASE_FORM = Stream.concat(
                    ALL.stream().filter(parameter -> !CALL_ONLY.contains(parameter)),
                    Stream.<Parameter<?>>of(
                            OFFSET_OR_LATEST,
                            INCLUDE_TABLES,
                            EXCLUDE_TABLES,
                            SCHEMA_CHANGE_BEHAVIOR,
                            ON_TRUNCATE_OR_APPLY,
                            SHARD_COLUMNS,
                            SHARD_NAME))
            .toList();

    private Parameters() {}

    private static Parameter<NamePatterns> tables(String key) {
        return Parameter.of(key, NamePatterns::parse, "table names or patterns with *, separated by commas");
    }

    private static Parameter<String> text(String key, String valid) {
        return Parameter.of(key, Optional::of, valid);
    }

    private static Parameter<Integer> positive(String key) {
        return Parameter.of(key, text -> integer(text, 1), "a whole number from 1 to 2147483647");
    }

    private static Parameter<Boolean> flag(String key) {
        return Parameter.of(key, text -> matching(text, "(?i)true|false").map(Boolean::valueOf), "true or false")
                .orElse("false");
    }

    private static Parameter<String> objectName(String key) {
        return Parameter.of(
                        key,
                        text -> matching(text, "[a-z_][a-z0-9_]{0,62}"),
                        "at most 63 lower-case letters, digits and underscores, not starting with a digit")
                .only(POSTGRES);
    }

    private static Optional<String> matching(String text, String pattern) {
        return Optional.of(text).filter(candidate -> candidate.matches(pattern));
    }

    private static Optional<Integer> integer(String text, int least) {
        return matching(text, "\\+?[0-9]{1,10}")
                .map(Long::valueOf)
                .filter(number -> number >= least && number <= Integer.MAX_VALUE)
                .map(Long::intValue);
    }

    private static Optional<String> rootCertificate(String text) {
        return text.matches(FILE_PREFIX + ".+")
                ? Optional.of(text.substring(FILE_PREFIX.length()))
                : Optional.of(text).filter(SourceSettings::isPem);
    }

    /** Reads the name of one of them, in any letter case. */
    static <E extends Enum<E>> Function<String, Optional<E>> oneOf(E[] values) {
        return text -> Arrays.stream(values)
                .filter(value -> value.name().equalsIgnoreCase(text))
                .findFirst();
    }

    private static Optional<Tls.Mode> tlsMode(String text) {
        return Arrays.stream(Tls.Mode.values())
                .filter(mode -> spell(mode).equals(text))
                .findFirst();
    }

    static String spell(Tls.Mode mode) {
        return mode.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
