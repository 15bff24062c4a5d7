package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.postgres.Fixture.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.Source;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.Feature;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PostgresTlsTest extends PostgresTestBase {
    @BeforeEach
    void createTable() {
        db.server().assume(Feature.TLS);
        db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
    }

    @ParameterizedTest
    @EnumSource(Tls.Mode.class)
    void everyConnectionFollowsTheModeAndNotTheUrl(Tls.Mode mode) throws Exception {
        boolean encrypted = mode != Tls.Mode.DISABLE;
        job.tls = new Tls(
                mode,
                Files.readString(db.server().wrongCaCertificate())
                        + Files.readString(db.server().caCertificate()));
        job.urlOptions.put("sslmode", encrypted ? "disable" : "require");
        Reading reading = job.start(INITIAL);
        assertThat(reading.catchUp()).containsExactly("r 1|a");
        db.execute("INSERT INTO t VALUES (2, repeat('b', 200000))");
        assertThat(reading.catchUp()).containsExactly("c 2|" + "b".repeat(200000));

        assertThat(db.query("""
                        SELECT DISTINCT backend_type, ssl::text FROM pg_stat_activity JOIN pg_stat_ssl USING (pid)
                        WHERE application_name = 'cdc-stream' AND datname = current_database()"""))
                .containsExactlyInAnyOrder(
                        List.of("client backend", "" + encrypted), List.of("walsender", "" + encrypted));
    }

    @Test
    void aWrongAuthorityIsRejectedOnEveryKindOfConnection() throws Exception {
        Checkpoint checkpoint = job.paused();
        TableSchema schema = checkpoint.tables().get(0).schema();
        job.tls = new Tls(Tls.Mode.VERIFY_CA, Files.readString(db.server().wrongCaCertificate()));
        Source source = job.source();

        assertThatThrownBy(() -> source.describe(T)).hasMessageContaining("ssl_rootcert");
        assertThatThrownBy(() -> source.scanner(schema).read(KeyRange.ALL, schema.newRows(), 1000))
                .hasMessageContaining("ssl_rootcert");
        CdcException failure = job.resume(checkpoint).failure();
        assertThat(failure).hasMessageContaining("ssl_rootcert");
        assertThat(failure.code().isTransient()).isFalse();
    }
}
