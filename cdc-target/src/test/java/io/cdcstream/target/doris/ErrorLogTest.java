package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures that point to an error log, in forms that the stand-in does not give. */
class ErrorLogTest extends DorisTestBase {
    private final List<String> logins = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private String address;
    private String log;

    @BeforeEach
    void serveALog() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName(doris.host()), 0), 0);
        address = "http://" + doris.host() + ":" + server.getAddress().getPort();
        log = address + "/api/_load_error_log?file=1";
        answer("/api/_load_error_log", "Reason: the row is bad. src line [4711]; ");
        server.start();
        create(COLUMNS, KEYED);
    }

    @AfterEach
    void stopServing() {
        server.stop(0);
    }

    private void answer(String path, String text) {
        server.createContext(path, exchange -> {
            logins.addAll(exchange.getRequestHeaders().getOrDefault("Authorization", List.of()));
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.getBytes(UTF_8));
            exchange.close();
        });
    }

    private CdcException refusalOf(Step.Write write) {
        try (SqlPort sql = new SqlPort(target.cluster(), new Interruption())) {
            return ((Courier.Refused) new Courier(target.cluster(), folder, sql, new Interruption()).send(write))
                    .reason();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[INTERNAL_ERROR]too many filtered rows\n\n\t0#  std::_Function_handler",
                "[CANCELLED]cancelled: closed"
            })
    void filteredRowPausesWithItsReasonWhateverTheMessage(String message) throws IOException {
        TableName table = new TableName(database, "t");
        answer(
                Courier.pathOf(table),
                new ObjectMapper().writeValueAsString(Map.of("Status", "Fail", "Message", message, "ErrorURL", log)));
        reconnect(config(1, List.of(URI.create(address)), ""));
        CdcException reason = refusalOf(new Step.Load(table, "label", Map.of(), "", 0, 0));
        assertThat(reason.code()).isEqualTo(ErrorCode.BAD_ROW);
        assertThat(reason).hasMessageContaining("the row is bad").hasMessageNotContaining("_Function_handler");
    }

    /** Doris's errors quote names and values, so an address in one may be anybody's. */
    @Test
    void passwordDoesNotGoToAnAddressInTheTextOfAnError() {
        TableName table = new TableName(database, "t");
        String insert = "INSERT INTO %s WITH LABEL quoted (id) SELECT `%s` FROM %1$s".formatted(table(), log);
        CdcException reason = refusalOf(new Step.Insert(table, "quoted", insert, new Step.StagedRows(table, "", 0)));
        assertThat(reason).hasMessageContaining("(URL)");
        assertThat(logins).isEmpty();
    }
}
