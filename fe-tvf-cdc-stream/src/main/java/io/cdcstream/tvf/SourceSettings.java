package io.cdcstream.tvf;

import io.cdcstream.error.CdcException;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Secret;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import java.sql.Driver;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that say how to reach the source.
 *
 * @param driverUrl empty for MongoDB, as is {@code driverClass}
 * @param user empty for a MongoDB that asks for no login
 * @param passwordVariable if given, it overrides {@code password}, and is read each time the source is opened
 * @param rootCertificate PEM text or the name of a stored file, if the mode needs one
 * @param serverIds null if one is to be generated
 * @param slot the user's own, or null if one is to be made
 * @param publication likewise
 */
public record SourceSettings(
        SourceUrl url,
        String database,
        String driverUrl,
        String driverClass,
        String user,
        Secret password,
        @Nullable String passwordVariable,
        Tls.Mode tlsMode,
        @Nullable String rootCertificate,
        @Nullable ServerIds serverIds,
        @Nullable String slot,
        @Nullable String publication) {

    /** The files that a call may name. Both methods throw {@link CdcException} if there is no such thing. */
    public interface Resources {
        Driver driver(SourceSettings settings, Report report);

        /** The PEM text of a file made by CREATE FILE. */
        String certificate(String fileName);
    }

    /**
     * Who reads.
     *
     * @param id ends the names of a slot and a publication that we make
     * @param serverId the replica's id on MySQL
     */
    public record Reader(String id, long serverId, ZoneId zone) {}

    public SourceType type() {
        return url.type();
    }

    /** The zone that the URL names, or else this process's. */
    public ZoneId zone() {
        return url.zone() != null ? url.zone() : ZoneId.systemDefault();
    }

    public SourceConfig.SourceObject slotOf(String readerId) {
        return ownOr(slot, "doris_cdc_" + readerId);
    }

    public SourceConfig.SourceObject publicationOf(String readerId) {
        return ownOr(publication, "doris_pub_" + readerId);
    }

    private static SourceConfig.SourceObject ownOr(@Nullable String usersOwn, String generated) {
        return new SourceConfig.SourceObject(usersOwn == null ? generated : usersOwn, usersOwn == null);
    }

    /** Loads the driver and the certificate. Throws if the report then holds any problem. */
    public SourceConfig resolve(Reader reader, Resources resources, Report report) {
        Optional<Driver> driver =
                url instanceof JdbcUrl ? report.attempt(() -> resources.driver(this, report)) : Optional.empty();
        Optional<Tls> tls = report.attempt(() -> tls(resources));
        Optional<Secret> secret = report.attempt(this::currentPassword);
        report.throwIfRefused();
        if (url instanceof MongoUri uri) {
            String onlyDatabase = NamePatterns.parse(database)
                    .filter(names -> !names.mayBeSeveral())
                    .map(NamePatterns::toString)
                    .orElse(null);
            return new SourceConfig.Mongo(
                    uri.forDriver(),
                    uri.address(),
                    onlyDatabase,
                    user,
                    secret.orElseThrow(),
                    tls.orElseThrow(),
                    reader.zone());
        }
        JdbcUrl jdbc = (JdbcUrl) url;
        Endpoint endpoint = new Endpoint(
                jdbc.host(),
                jdbc.port(),
                jdbc.options(),
                driver.orElseThrow(),
                user,
                secret.orElseThrow(),
                tls.orElseThrow(),
                reader.zone());
        return type() == SourceType.MYSQL
                ? new SourceConfig.MySql(endpoint, reader.serverId())
                : new SourceConfig.Postgres(endpoint, database, slotOf(reader.id()), publicationOf(reader.id()));
    }

    private Secret currentPassword() {
        return passwordVariable == null ? password : Secret.fromEnvironment(passwordVariable, "password_env");
    }

    static boolean isPem(String text) {
        return text.contains("-----BEGIN CERTIFICATE-----");
    }

    private Tls tls(Resources resources) {
        if (rootCertificate == null) {
            return new Tls(tlsMode, "");
        }
        Tls tls = new Tls(tlsMode, isPem(rootCertificate) ? rootCertificate : resources.certificate(rootCertificate));
        // Fails now, rather than in the middle of a handshake, if the file holds no certificate.
        tls.roots();
        return tls;
    }
}
