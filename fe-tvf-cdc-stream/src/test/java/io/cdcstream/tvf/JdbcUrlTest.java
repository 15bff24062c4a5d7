package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcUrlTest {
    private static SourceSettings parse(String url, String... changes) {
        String[] all =
                Stream.concat(Stream.of("jdbc_url=" + url), Stream.of(changes)).toArray(String[]::new);
        return Calls.forJob(url.contains("postgresql") ? Calls.postgres(all) : Calls.mysql(all))
                .source();
    }

    @Test
    void takesTheUrlApart() {
        assertThat(parse("jdbc:postgresql://[::1]/a%20b+c?connecttimeout=5&").url())
                .isEqualTo(new JdbcUrl(
                        SourceType.POSTGRES,
                        "::1",
                        5432,
                        "a b+c",
                        Map.of("connectTimeout", "5"),
                        null,
                        Tls.Mode.DISABLE));
    }

    @ParameterizedTest
    @CsvSource({
        "serverTimezone=GMT%2B8,GMT+08:00",
        "serverTimezone=GMT+8,GMT+08:00",
        "connectionTimeZone=Asia/Tokyo,Asia/Tokyo",
        "timezone=utc,UTC"
    })
    void findsTheZone(String option, String zone) {
        assertThat(parse("jdbc:mysql://h?" + option).zone()).isEqualTo(ZoneId.of(zone));
    }

    @Test
    void passesOnOnlyHarmlessOptions() {
        Report report = new Report();
        JdbcUrl url = JdbcUrl.parse(
                        "jdbc:mysql://h?maxRows=1&useUnicode=true&tinyInt1isBit=true&password=a&hunter2", report)
                .orElseThrow();
        assertThat(url.options()).containsOnlyKeys("tinyInt1isBit");
        assertThat(String.join(" ", report.warnings()))
                .contains("maxRows", "credentials")
                .doesNotContain("useUnicode", "hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mysql://h?useSSL=true",
                "jdbc:mysql://h?sslMode=REQUIRED",
                "jdbc:mysql://h?requireSSL=true",
                "jdbc:postgresql://h/d?ssl=true&sslmode=require"
            })
    void neverDowngradesTls(String url) {
        assertThat(parse(url).tlsMode()).isEqualTo(Tls.Mode.REQUIRE);
        assertThatThrownBy(() -> parse(url, "ssl_mode=disable")).hasMessageContaining("more protection");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mysql://u:hunter2@h|Failed to parse db type from jdbcUrl",
                "jdbc:mysql://u:hunter2@h|credentials",
                "jdbc:mysql://u:1?hunter2@h|credentials",
                "jdbc:mysql://(host=h,password=hunter2)|jdbc_url",
                "jdbc:mysql://h/d;password=hunter2|cannot be read",
                "jdbc:mysql://a:1,b:2|several hosts",
                "jdbc:mysql://h:99999|port",
                "jdbc:mysql://h：3306|not ASCII",
                "jdbc:mysql://h?serverTimezone=CST|does not name one time zone",
                "jdbc:mysql://h?serverTimezone=UTC&timezone=GMT+1|two time zones",
                "jdbc:mysql://h?allowLoadLocalInfile=true|not allowed",
                "jdbc:mysql://h?AutoDeserializ%65=true|not allowed",
                "jdbc:mysql://h?queryInterceptors=a.B|not allowed",
                "jdbc:mysql://h?serverRSAPublicKeyFile=/a|not allowed",
                "jdbc:postgresql://h/d?socketFactory=a.B|not allowed",
                "jdbc:postgresql://h/d?sslrootcert=/a|not allowed",
                "jdbc:postgresql://h/d?sslmode=verify-ca|requires ssl_rootcert",
                "jdbc:postgresql://h/d?sslmode=verify-full|host name",
                "jdbc:postgresql://h/d?ssl=true|host name",
                "jdbc:mysql://h?sslMode=VERIFY_IDENTITY|host name"
            })
    void refuses(String url, String phrase) {
        assertThatThrownBy(() -> parse(url)).hasMessageContaining(phrase).hasMessageNotContaining("hunter2");
    }
}
