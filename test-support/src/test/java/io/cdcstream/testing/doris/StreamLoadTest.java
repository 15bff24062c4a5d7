package io.cdcstream.testing.doris;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.doris.RawHttp.Answer;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** The stand-in is as unkind to a careless client as Doris's manual and source say that Doris is. */
class StreamLoadTest extends StandInCase {
    private static final String SIGN = "hidden_columns: __DORIS_DELETE_SIGN__";
    private static final String PUT = "PUT /api/d/t/_stream_load";

    private String reasons(Answer failed) throws IOException {
        assertThat(failed.status()).isEqualTo(200);
        assertThat(failed.field("Status")).isEqualTo("Fail");
        URI log = URI.create(failed.field("ErrorURL"));
        return RawHttp.send(doris, log.getPort(), "GET " + log.getPath() + "?" + log.getQuery(), "")
                .body();
    }

    @Test
    void frontendRedirectsWithThePasswordAndFailsWithStatus200() throws IOException {
        int port = doris.frontend(1).httpPort();
        Answer redirect = RawHttp.send(doris, port, PUT, "", "Expect: 100-continue");
        assertThat(redirect.status()).isEqualTo(307);
        assertThat(redirect.head())
                .contains("Location: http://root:%s@127.0.0.1:%d/api/d/t/_stream_load?\r\n"
                        .formatted(doris.password(), doris.backend().httpPort()));

        Answer failure = RawHttp.send(doris, port, PUT, "");
        assertThat(failure.status()).isEqualTo(200);
        assertThat(failure.field("msg")).isEqualTo("There is no 100-continue header");
        assertThat(RawHttp.send(doris, port, PUT, "", "columns: " + "c,".repeat(6000))
                        .status())
                .isEqualTo(431);
    }

    @Test
    void upsertsAndDeletesWithNoOrderInsideALoad() throws IOException {
        keyed("id INT, v VARCHAR(9) DEFAULT 'none'");
        load("{'id':1,'v':'first'}\n{'id':1,'v':'last'}\n{'id':2}\n{'id':3,'v':null}\n{'id':4,'V':'case'}");
        assertThat(rows()).isEqualTo("[[1, first], [2, none], [3, null], [4, none]]");
        load("{'id':1,'v':'new','__DORIS_DELETE_SIGN__':0}\n{'id':2,'__DORIS_DELETE_SIGN__':1}", SIGN);
        load("{'id':3,'v':'kept','__DORIS_DELETE_SIGN__':1}", SIGN, "columns: id,v");
        assertThat(rows()).isEqualTo("[[1, new], [3, kept], [4, none]]");
    }

    @Test
    void strictModeCoversOnlyFieldsThatAreLoadedDirectly() throws IOException {
        keyed("id INT, n INT, v VARCHAR(3)");
        assertThat(reasons(load("{'id':1,'n':'x'}", "strict_mode: true")))
                .contains("column(n) value is incorrect", "src line [1 x NULL]");
        assertThat(reasons(load("{'id':1,'v':'éé'}", "strict_mode: true")))
                .contains("schema length: 3; actual length: 4");
        load("{'id':1,'n':'x','v':'abcd'}");
        load("{'id':2,'a':'x','b':'abcd'}", "strict_mode: true", "columns: id,a,b,n=cast(a as int),v=upper(b)");
        assertThat(rows()).isEqualTo("[[1, null, abc], [2, null, ABC]]");
    }

    @Test
    void assignmentsSeeEarlierOnesAndHeadersAreUtf8() throws IOException {
        keyed("id INT, a STRING, b STRING");
        load("{'id':1,'a':'x','b':'y'}", "columns: id,a,b,a=b,b=concat(a, '中', id + 1)");
        assertThat(rows()).isEqualTo("[[1, y, y中2]]");
    }

    @Test
    void oneBadRowFailsTheLoadUnlessTheRatioAllowsIt() throws IOException {
        keyed("id INT, v INT NOT NULL");
        String lines = "{'id':1,'v':1,'__DORIS_DELETE_SIGN__':0}\n{'id':2,'__DORIS_DELETE_SIGN__':1}";
        assertThat(reasons(load(lines, SIGN))).contains("column(v) values is null while columns is not nullable");
        assertThat(rows()).isEqualTo("[]");
        assertThat(load(lines, SIGN, "max_filter_ratio: 0.5").field("NumberFilteredRows"))
                .isEqualTo("1");
        assertThat(rows()).isEqualTo("[[1, 1]]");
    }

    @Test
    void rowOutsideEveryPartitionIsFiltered() throws IOException {
        doris.execute(
                "CREATE TABLE d.t (id INT) DUPLICATE KEY (id) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN ('10'))");
        assertThat(reasons(load("{'id':10}"))).contains("no partition for this tuple");
        doris.execute("ALTER TABLE d.t ADD PARTITION q VALUES [('10'), ('20'))");
        load("{'id':10}\n{'id':9}\n{'id':9}");
        assertThat(rows()).isEqualTo("[[9], [9], [10]]");
    }

    @Test
    void lowerSequenceLosesEvenToADeletedRow() throws IOException {
        keyed("id INT, seq INT, v STRING", "PROPERTIES ('function_column.sequence_col' = 'seq')");
        load("{'id':1,'seq':10,'__DORIS_DELETE_SIGN__':1}", SIGN);
        assertThat(load("{'id':1,'seq':9}").field("Status")).isEqualTo("Success");
        assertThat(rows()).isEqualTo("[]");
        load("{'id':1,'seq':10,'v':'equal'}");
        assertThat(rows()).isEqualTo("[[1, 10, equal]]");
        assertThat(doris.queryValue("SELECT __DORIS_SEQUENCE_COL__ FROM d.t")).isEqualTo("10");
        assertThat(load("{'id':1}", "columns: id").field("Message")).contains("need to specify the sequence column");
    }

    @Test
    void refusesTooLargeABodyAndWhatItDoesNotKnow() throws IOException {
        keyed("id INT");
        assertThat(load("{'id':1}\n".repeat(200)).field("Message")).contains("body exceed max size: 1000");
        assertThat(load("{'id':1}", "label: a.b").field("Message")).contains("Label format error");
        assertThat(doris.unknownCalls()).isEmpty();
        assertThat(load("{'id':1}", "strictmode: true").field("Status")).isEqualTo("Fail");
        assertThat(doris.unknownCalls()).singleElement().asString().contains("strictmode");
    }
}
