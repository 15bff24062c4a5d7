package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MongoUriTest {
    private final Report report = new Report();

    private SourceConfig.Mongo config(String uri, String... more) {
        Stream<String> own =
                Stream.of("type=mongodb", "jdbc_url", "driver_url", "driver_class", "user", "password", "uri=" + uri);
        KeyValues call = Calls.mysql(Stream.concat(own, Stream.of(more)).toArray(String[]::new));
        return (SourceConfig.Mongo) Arguments.parse(call, Arguments.Use.JOB, report)
                .source()
                .resolve(new SourceSettings.Reader("1", 0, ZoneOffset.UTC), null, report);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongodb://h                                  |    |           | mongodb://h/?tls=false
            MongoDB://u:p%40ss+%3F@h:1,[::1]:2/auth      | u  | p@ss+?    | mongodb://h:1,[::1]:2/auth?tls=false
            mongodb://u:p@s/s:100%@h?REPLICASET=a%26b    | u  | p@s/s:100%| mongodb://h/?replicaSet=a%26b&tls=false
            mongodb://h/?ssl=TRUE&amp;retryWrites=true   |    |           | mongodb://h/?tls=true
            mongodb+srv://u:p@cluster.test/?w=majority   | u  | p         | mongodb+srv://cluster.test/?tls=true
            """)
    void theDriverGetsNoCredentialsAndOnlyKnownOptions(String uri, String user, String password, String forDriver) {
        SourceConfig.Mongo config = config(uri);
        assertThat(config.uri()).isEqualTo(forDriver);
        assertThat(config.user()).isEqualTo(Objects.toString(user, ""));
        assertThat(config.password().reveal()).isEqualTo(Objects.toString(password, ""));
        assertThat(config.database()).isEqualTo("shop");
        assertThat(report.warnings()).isEmpty();
    }

    @Test
    void parametersCountBeforeTheUriAndTheRestIsSaid() {
        SourceConfig.Mongo config = config(
                "mongodb://u:old@h/?tls=true&tlsInsecure=true&readPreference=secondary&foo=1",
                "password=new",
                "database=shop_*");
        assertThat(config.user() + ":" + config.password().reveal()).isEqualTo("u:new");
        assertThat(config.tls().mode()).isEqualTo(Tls.Mode.REQUIRE);
        assertThat(config.database()).isNull();
        assertThat(String.join("\n", report.warnings()))
                .contains("not the credentials in uri", "directConnection=true", "foo of uri is ignored");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            u:hunter2@h                                           |                  | does not begin with
            mongodb://u:hunter2                                   |                  | cannot be read
            mongodb://u:hunter2@h:99999                           |                  | cannot be read
            mongodb://u:hunter2@h/?appName=a@b                    |                  | where its password ends
            mongodb://*XXX@h                                      |                  | has the mask
            mongodb+srv://u:hunter2@h:1                           |                  | one host name
            mongodb://u@h                                         |                  | password is required
            mongodb://h                                           | password=hunter2 | user is required
            mongodb://h/?tlsCAFile=ca.pem                         |                  | is not allowed
            mongodb://h/?tlsCertificateKeyFilePassword=hunter2    |                  | is not allowed
            mongodb://h/?proxyHost=p&proxyPassword=hunter2        |                  | is not allowed
            mongodb://h/?authMechanismProperties=A_TOKEN:hunter2  |                  | is not allowed
            mongodb://h/?authMechanism=MONGODB-AWS                |                  | SCRAM-SHA-1 or SCRAM-SHA-256
            mongodb://h/?socketTimeoutMS=5s                       |                  | a whole number
            mongodb://h/?tls=true                                 | ssl_mode=require | verified certificate
            mongodb://h/?tls=true&tlsInsecure=true                | ssl_mode=disable | uri asks for more protection
            """)
    void whatIsWrongIsRefusedAndNoPasswordShows(String uri, String more, String fragment) {
        assertThatThrownBy(() -> config(uri, more == null ? new String[0] : new String[] {more}))
                .hasMessageContaining(fragment)
                .hasMessageNotContaining("hunter2");
        assertThat(Masking.statement("cdc_stream(\"uri\" = \"%s\", \"table\" = \"t\")".formatted(uri)))
                .doesNotContain("hunter2")
                .endsWith(", \"table\" = \"t\")");
    }

    @Test
    void aUriIsMaskedWhereverItsPasswordLies() {
        assertThat(Masking.statement("FROM MONGODB ('uri' = 'mongodb://u:hunter2@h:1,i:2/d?tls=true')"))
                .isEqualTo("FROM MONGODB ('uri' = 'mongodb://*XXX@h:1,i:2/d?tls=true')");
        assertThat(Masking.statement("FROM MONGODB ('uri' = 'mongodb://u:hun'te'r2@h', 'database' = 'd')"))
                .isEqualTo("FROM MONGODB ('uri' = '*XXX', 'database' = 'd')");
        assertThat(Masking.statement("FROM MONGODB ('uri' = 'mongodb://u:hunter2;pass=1@h/?tls=true')"))
                .isEqualTo("FROM MONGODB ('uri' = 'mongodb://*XXX')");
        String open = "SELECT json_object('uri', x) FROM cdc_stream('uri' = 'mongodb://h:1,[::1]:2/?tls=true')";
        assertThat(Masking.statement(open)).isEqualTo(open);
    }
}
