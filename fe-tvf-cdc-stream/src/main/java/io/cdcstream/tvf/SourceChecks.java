package io.cdcstream.tvf;

import static io.cdcstream.tvf.Parameters.DATABASE;
import static io.cdcstream.tvf.Parameters.MAX_WAIT;
import static io.cdcstream.tvf.Parameters.OFFSET;
import static io.cdcstream.tvf.Parameters.ON_TRUNCATE;
import static io.cdcstream.tvf.Parameters.PARALLELISM;
import static io.cdcstream.tvf.Parameters.SERVER_ID;
import static io.cdcstream.tvf.Parameters.SSL_MODE;
import static io.cdcstream.tvf.Parameters.SSL_ROOTCERT;
import static io.cdcstream.tvf.Parameters.TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.source.Secret;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments.Use;
import java.util.Optional;

/** Checks the values that say how to reach a source and where to begin, which both forms of job have. */
final class SourceChecks {
    private static final int LONGEST_POSTGRES_NAME = 63;

    private SourceChecks() {}

    /** Checks them against each other. Throws if the report then holds any problem. */
    static SourceSettings settings(GivenValues values, Use use, Report report) {
        Optional<JdbcUrl> jdbc = values.find(Parameters.JDBC_URL).flatMap(text -> JdbcUrl.parse(text, report));
        jdbc.ifPresent(url -> checkUrl(url, values, report));
        Optional<MongoUri> mongo = values.find(Parameters.URI).flatMap(text -> MongoUri.parse(text, report));
        mongo.ifPresent(uri -> checkUri(uri, values, report));
        Optional<SourceUrl> found = jdbc.<SourceUrl>map(url -> url).or(() -> mongo);
        Tls.Mode tlsMode = tlsMode(found, values, report);
        String user =
                values.find(Parameters.USER).or(() -> mongo.map(MongoUri::user)).orElse("");
        Optional<Secret> inUri = mongo.map(MongoUri::password);
        checkPassword(values, values.isFor(SourceType.MONGODB) && (user.isEmpty() || inUri.isPresent()), report);
        checkOffset(values, use, report);
        checkServerIds(values, report);
        report.throwIfRefused();

        return new SourceSettings(
                found.orElseThrow(),
                values.find(DATABASE).or(() -> jdbc.map(JdbcUrl::database)).orElseThrow(),
                values.find(Parameters.DRIVER_URL).orElse(""),
                values.find(Parameters.DRIVER_CLASS).orElse(""),
                user,
                values.find(Parameters.PASSWORD).or(() -> inUri).orElse(new Secret("")),
                values.find(Parameters.PASSWORD_ENV).orElse(null),
                tlsMode,
                tlsMode == Tls.Mode.VERIFY_CA ? values.get(SSL_ROOTCERT) : null,
                values.find(SERVER_ID).orElse(null),
                values.find(Parameters.SLOT_NAME).orElse(null),
                values.find(Parameters.PUBLICATION_NAME).orElse(null));
    }

    private static void checkUrl(JdbcUrl url, GivenValues values, Report report) {
        SourceType type = values.find(TYPE).orElse(url.type());
        if (type != url.type()) {
            report.refuse(
                    "type is %s, but jdbc_url is for %s.".formatted(type, url.type()),
                    "Correct type, or begin the URL with " + type.urlPrefix());
        } else if (type == SourceType.POSTGRES) {
            String database = values.find(DATABASE).orElse(url.database());
            int bytes = database.getBytes(UTF_8).length;
            if (bytes == 0) {
                report.refuse("database is required, since jdbc_url names none.", "Give it in either place.");
            } else if (bytes > LONGEST_POSTGRES_NAME) {
                report.refuse(
                        "The database name '%s' is %d bytes, exceeding 63.".formatted(database, bytes),
                        "PostgreSQL cuts longer names short: give the name that pg_database shows.");
            }
        }
    }

    private static void checkUri(MongoUri uri, GivenValues values, Report report) {
        boolean hasPassword = values.has(Parameters.PASSWORD_ENV)
                || values.find(Parameters.PASSWORD)
                        .filter(secret -> !secret.reveal().isEmpty())
                        .isPresent();
        if (uri.user().isEmpty() && !values.has(Parameters.USER) && (hasPassword || uri.password() != null)) {
            report.refuse("user is required, since a password is given.", "Give an account on the source.");
        }
        if ((!uri.user().isEmpty() && values.has(Parameters.USER)) || (uri.password() != null && hasPassword)) {
            report.warn("The parameters user, password and password_env count, and not the credentials in uri.");
        }
        if (uri.verifiesServer()
                && values.has(SSL_MODE)
                && values.find(SSL_MODE)
                        .filter(mode -> mode != Tls.Mode.VERIFY_CA)
                        .isPresent()) {
            report.refuse(
                    "uri asks for TLS with a verified certificate, which is more than ssl_mode gives.",
                    "Leave ssl_mode out, or set it to verify-ca. To accept any certificate, add tlsInsecure=true to the uri.");
        }
    }

    private static Tls.Mode tlsMode(Optional<SourceUrl> url, GivenValues values, Report report) {
        Tls.Mode asked = url.map(SourceUrl::leastTls).orElse(Tls.Mode.DISABLE);
        Tls.Mode mode = values.has(SSL_MODE) ? values.find(SSL_MODE).orElse(asked) : asked;
        if (mode.compareTo(asked) < 0) {
            report.refuse(
                    "%s asks for more protection than ssl_mode=%s gives."
                            .formatted(values.has(Parameters.URI) ? "uri" : "jdbc_url", Parameters.spell(mode)),
                    "Set ssl_mode to %s, or take the TLS options out of the URL.".formatted(Parameters.spell(asked)));
        }
        if (mode == Tls.Mode.VERIFY_CA && !values.has(SSL_ROOTCERT)) {
            report.refuse(
                    "ssl_mode 'verify-ca' requires ssl_rootcert to be set.",
                    "Give the CA certificate's PEM text, or upload it with CREATE FILE and give \"ssl_rootcert\" = \"FILE:<name>\".");
        } else if (mode != Tls.Mode.VERIFY_CA && values.has(SSL_ROOTCERT)) {
            report.warn("ssl_rootcert is not used and the server is not verified, since ssl_mode is not verify-ca.");
        }
        return mode;
    }

    private static void checkPassword(GivenValues values, boolean optional, Report report) {
        if (!optional && !values.has(Parameters.PASSWORD) && !values.has(Parameters.PASSWORD_ENV)) {
            report.refuse("password is required.", "Give the account's password, which may be empty, or password_env.");
        } else if (values.has(Parameters.PASSWORD) && values.has(Parameters.PASSWORD_ENV)) {
            report.refuse("password and password_env are both given.", "Keep one.");
        }
    }

    private static void checkOffset(GivenValues values, Use use, Report report) {
        StartOffset offset = values.find(OFFSET).orElse(StartOffset.Keyword.LATEST);
        if (offset == StartOffset.Keyword.EARLIEST && values.isFor(SourceType.POSTGRES)) {
            report.refuse(values.invalid(OFFSET), "earliest is for MySQL only: give latest or {\"lsn\":\"...\"}.");
        }
        if (use == Use.QUERY && offset.copiesTables()) {
            report.refuse(
                    values.invalid(OFFSET),
                    "A query reads only the log: give latest, earliest or a JSON offset, or copy the table with CREATE JOB.");
        }
        if (use == Use.QUERY && values.find(ON_TRUNCATE).equals(Optional.of(OnTruncate.APPLY))) {
            report.refuse(values.invalid(ON_TRUNCATE), "A query has no target to empty: give ignore or stop.");
        }
        if (values.has(MAX_WAIT) && (use == Use.JOB || offset != StartOffset.Keyword.LATEST)) {
            report.warn("max_wait is ignored: it applies only to a query that reads from latest.");
        }
    }

    private static void checkServerIds(GivenValues values, Report report) {
        int parallelism = values.find(PARALLELISM).orElse(1);
        values.find(SERVER_ID)
                .filter(ids -> ids.size() < parallelism)
                .ifPresent(ids -> report.refuse(
                        "server_id range size %d must be >= snapshot_parallelism %d."
                                .formatted(ids.size(), parallelism),
                        "Widen the range, or leave server_id out."));
    }
}
