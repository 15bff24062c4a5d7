package io.cdcstream.tvf;

import static io.cdcstream.tvf.Calls.forJob;
import static io.cdcstream.tvf.Calls.mysql;
import static io.cdcstream.tvf.Calls.postgres;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
    @Test
    void hasDorissDefaults() {
        Arguments arguments = forJob(postgres());
        assertThat(arguments.snapshot()).isEqualTo(new Arguments.Snapshot(8096, 1, true, null));
        assertThat(arguments.table()).isEqualTo(new TableId("public", "t"));
        assertThat(arguments.deleteSign() || arguments.metadata()).isFalse();
        assertThat(arguments.maxWait()).hasSeconds(15);
        assertThat(arguments.source().database()).isEqualTo("shop");
        assertThat(arguments.source().tlsMode()).isEqualTo(Tls.Mode.DISABLE);
        assertThat(arguments.source().slotOf("7")).isEqualTo(new SourceConfig.SourceObject("doris_cdc_7", true));
        assertThat(arguments.source().publicationOf("7")).isEqualTo(new SourceConfig.SourceObject("doris_pub_7", true));
        assertThat(arguments.toString()).doesNotContain("hunter2");
    }

    @Test
    void ownsOnlyWhatItNames() {
        SourceSettings source =
                forJob(postgres("slot_name=mine", "database=other")).source();
        assertThat(source.slotOf("7")).isEqualTo(new SourceConfig.SourceObject("mine", false));
        assertThat(source.publicationOf("7").ours()).isTrue();
        assertThat(source.database()).isEqualTo("other");
    }

    @Test
    void stopsAtTruncateOnlyWithTheSign() {
        assertThat(forJob(mysql()).onTruncate()).isEqualTo(OnTruncate.IGNORE);
        assertThat(forJob(mysql("include_delete_sign=TRUE")).onTruncate()).isEqualTo(OnTruncate.STOP);
    }

    @Test
    void passwordEnvNamesOnlyOurVariablesAndIsNeverShown() {
        assertThat(forJob(mysql("password", "password_env=CDC_SECRET_A"))
                        .source()
                        .passwordVariable())
                .isEqualTo("CDC_SECRET_A");
        assertThatThrownBy(() -> forJob(mysql("password", "password_env=hunter2")))
                .hasMessageContaining("begins with CDC_SECRET_")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void ignoresCaseAndBlanksExceptInThePassword() {
        Arguments arguments = forJob(mysql("type", " TYPE\u00A0= MySQL ", "offset=Latest", "password= a "));
        assertThat(arguments.source().type()).isEqualTo(SourceType.MYSQL);
        assertThat(arguments.offset()).isEqualTo(StartOffset.Keyword.LATEST);
        assertThat(arguments.source().password().reveal()).isEqualTo(" a ");
        assertThat(forJob(mysql("password=")).source().password().reveal()).isEmpty();
    }

    @Test
    void readsOffsetsAsJobsShowsThem() {
        assertThat(forJob(mysql("offset={\"splitId\":\"binlog-split\",\"file\":\"b.1\",\"pos\":154,\"skip\":\"2\"}"))
                        .offset())
                .isEqualTo(new StartOffset.At(new Position(Map.of("file", "b.1", "pos", "154"), 2)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "mysql|jdbc_url|jdbc_url is required",
                "mysql|type=|type is required",
                "mysql|table= |table is required",
                "mysql|offset|offset is required",
                "mysql|password|password is required",
                "mysql|password_env=CDC_SECRET_A|password and password_env are both given",
                "mysql|database|database is required for MySQL",
                "postgres|schema=|schema is required for PostgreSQL",
                "mysql|type=oracle|Unsupported type",
                "mysql|type=postgres;schema=s|jdbc_url is for MySQL",
                "mysql|table=a,b|table only supports one table",
                "mysql|offset=1700000000|Invalid value for key 'offset': 1700000000",
                "mysql|offset=soon|Unsupported offset: soon",
                "mysql|offset={\"pos\":{}}|Invalid value for key 'offset'",
                "mysql|offset={\"pos\":1,\"pos\":2}|Invalid value for key 'offset'",
                "mysql|offset={\"pos\":1} x|Invalid value for key 'offset'",
                "mysql|offset={\"skip\":\"x\"}|Incorrect offset",
                "postgres|offset=earliest|Invalid value for key 'offset': earliest",
                "mysql|snapshot_split_size=0|Invalid value for key 'snapshot_split_size': 0",
                "mysql|snapshot_parallelism=2147483648|Invalid value for key 'snapshot_parallelism'",
                "mysql|skip_snapshot_backfill=1|Invalid value for key 'skip_snapshot_backfill': 1",
                "mysql|ssl_mode=DISABLE|Invalid value for key 'ssl_mode': DISABLE",
                "mysql|ssl_mode=verify-full|Invalid value for key 'ssl_mode'",
                "mysql|ssl_mode=verify-ca|requires ssl_rootcert to be set",
                "mysql|ssl_mode=verify-ca;ssl_rootcert=ca.pem|should start with FILE:",
                "mysql|server_id=0|Invalid value for key 'server_id'",
                "mysql|server_id=9-8|Invalid value for key 'server_id'",
                "mysql|server_id=1-2147483648|Invalid value for key 'server_id'",
                "mysql|server_id=5400;snapshot_parallelism=2|server_id range size 1 must be >= snapshot_parallelism 2",
                "postgres|slot_name=1a|Invalid value for key 'slot_name': 1a",
                "postgres|publication_name=Pub|Invalid value for key 'publication_name': Pub",
                "postgres|database=一二三四五六七八九十一二三四五六七八九十一二|66 bytes, exceeding 63",
                "postgres|jdbc_url=jdbc:postgresql://h:5432|database is required",
                "mysql|on_truncate=skip|Invalid value for key 'on_truncate'",
                "mysql|ofset=latest|Did you mean 'offset'?",
                "mysql|username=u|Did you mean 'user'?",
                "mysql|TABLE=t|'table' is repeated"
            })
    void refuses(String source, String changes, String phrase) {
        KeyValues call = source.equals("mysql") ? mysql(changes.split(";")) : postgres(changes.split(";"));
        assertThatThrownBy(() -> forJob(call)).hasMessageContaining(phrase).hasMessageNotContaining("problems:");
    }

    @Test
    void reportsAllProblemsTogetherInDorissOrder() {
        assertThatThrownBy(() -> forJob(mysql("offset", "table", "jdbc_url", "ssl_mode=x")))
                .hasMessageMatching(
                        "(?s)4 problems:.*jdbc_url is required.*table is required.*offset is required.*ssl_mode.*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"initial", "snapshot"})
    void aQueryCannotCopy(String offset) {
        assertThatThrownBy(() -> Arguments.parse(mysql("offset=" + offset), Arguments.Use.QUERY, new Report()))
                .hasMessageContaining("Unsupported offset: " + offset);
    }

    @Test
    void warnsOfParametersThatDoNothing() {
        Report report = new Report();
        Arguments arguments =
                Arguments.parse(mysql("schema=s", "max_wait=1", "ssl_rootcert=FILE:a"), Arguments.Use.JOB, report);
        assertThat(arguments.table()).isEqualTo(new TableId("shop", "t"));
        assertThat(String.join(" ", report.warnings()))
                .contains("schema does not apply", "max_wait is ignored", "ssl_rootcert is not used");
    }

    @Test
    void theReferencePageListsEveryParameterAsDeclared() throws IOException {
        List<String> documented = Files.readAllLines(Path.of("../docs/cdc-stream.md")).stream()
                .dropWhile(line -> !line.equals("## Parameters"))
                .dropWhile(line -> !line.startsWith("| `"))
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> Stream.of(line.split("\\|"))
                        .skip(1)
                        .limit(4)
                        .map(String::strip)
                        .collect(joining(";")))
                .toList();
        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(Parameters.ALL.stream()
                        .map(parameter -> "`%s`;%s;%s;%s"
                                .formatted(
                                        parameter.key(),
                                        parameter.sources().size() == SourceType.values().length
                                                ? "all"
                                                : listed(parameter.sources()),
                                        parameter.requiredFor().isEmpty()
                                                ? "no"
                                                : parameter.requiredFor().equals(parameter.sources())
                                                        ? "yes"
                                                        : listed(parameter.requiredFor()),
                                        parameter.fallback() == null ? "" : "`" + parameter.fallback() + "`"))
                        .toList());
    }

    private static String listed(Set<SourceType> sources) {
        return sources.stream().sorted().map(SourceType::toString).collect(joining(", "));
    }
}
