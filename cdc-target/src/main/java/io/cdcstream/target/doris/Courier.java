package io.cdcstream.target.doris;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends one write to Doris, and finds out what became of it. */
final class Courier {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);
    private static final int REASON_CHARACTERS = 1200;
    private static final Pattern ERROR_LOG =
            Pattern.compile("(https?://[-\\w.:\\[\\]]+)(/api/_load_error_log\\?[-\\w./=&%:]+)");

    private final Cluster cluster;
    private final Path folder;
    private final SqlPort sql;
    private final HttpPort http;
    private final Interruption interruption;

    /** What Doris knows of a label once nothing is under way with it. */
    enum LabelState {
        VISIBLE,
        ABORTED,
        /** Never used, or forgotten. */
        UNKNOWN
    }

    /** What became of a write. */
    sealed interface Outcome {}

    record Visible() implements Outcome {}

    /** It surely was not committed. */
    record Refused(CdcException reason, long rejectedRows) implements Outcome {
        Refused(CdcException reason) {
            this(reason, 0);
        }
    }

    /** It is not committed now, but may still be on its way. */
    record Lost(CdcException reason) implements Outcome {}

    /** Doris has forgotten what became of the label, and still will not take it. */
    record LabelSpent() implements Outcome {}

    /** {@code folder} holds the files that loads name. */
    Courier(Cluster cluster, Path folder, SqlPort sql, Interruption interruption) {
        this.cluster = cluster;
        this.folder = folder;
        this.sql = sql;
        this.http = new HttpPort(cluster, interruption);
        this.interruption = interruption;
    }

    static String pathOf(TableName table) {
        return "/api/%s/%s/_stream_load".formatted(HttpPort.escape(table.database()), HttpPort.escape(table.name()));
    }

    /** Throws if it cannot tell. */
    Outcome send(Step.Write write) {
        return write instanceof Step.Load load ? load(load) : insert((Step.Insert) write);
    }

    /** Waits for a transaction that is running, or committed but not yet visible. */
    LabelState stateOf(String database, String label) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Duration pause = FIRST_PAUSE; ; pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))) {
            String state = askState(database, label);
            if (!List.of("PREPARE", "PRECOMMITTED", "COMMITTED").contains(state)) {
                return LabelState.valueOf(state);
            }
            if (System.nanoTime() - deadline > 0) {
                throw new CdcException(
                        ErrorCode.TARGET_UNAVAILABLE,
                        "The load with the label %s is still %s in Doris, and not visible.".formatted(label, state),
                        "The job waits for it; SHOW TRANSACTION tells more.");
            }
            interruption.pause(pause);
        }
    }

    private String askState(String database, String label) {
        try {
            HttpPort.Reply reply =
                    http.ask("/api/%s/get_load_state?label=%s".formatted(HttpPort.escape(database), label));
            String state = reply.json().path("data").asText("");
            if (reply.json().path("code").asInt(-1) == 0
                    && state.matches("PREPARE|(PRE)?COMMITTED|VISIBLE|ABORTED|UNKNOWN")) {
                return state;
            }
            throw DorisErrors.refusal("to tell the state of the label " + label, reply.complaint());
        } catch (HttpPort.Silence e) {
            throw e.toFailure();
        }
    }

    private Outcome load(Step.Load load) {
        Map<String, String> headers = new LinkedHashMap<>(load.headers());
        headers.put("label", load.label());
        HttpPort.Reply reply;
        try {
            reply = http.load(pathOf(load.table()), headers, Body.entity(folder, load));
        } catch (HttpPort.Silence e) {
            return e.mayHaveArrived() ? unlessVisible(load, new Lost(e.toFailure())) : new Refused(e.toFailure());
        }
        JsonNode answer = reply.json();
        String status = answer.path("Status").asText("");
        if (status.equals("Success")) {
            return new Visible();
        }
        if (status.equals("Publish Timeout")
                || answer.path("ExistingJobStatus").asText("").equals("FINISHED")) {
            return onceVisible(load);
        }
        String reasons = reasons(answer.path("ErrorURL").asText(""), reply.server());
        CdcException reason = DorisErrors.refusal(
                "the load into " + load.table(), DorisErrors.withoutTrace(reply.complaint()) + reasons);
        Outcome outcome = judge(load, reason, status.equals("Fail") || answer.has("status") || answer.has("code"));
        return outcome instanceof Refused
                ? new Refused(reason, answer.path("NumberFilteredRows").asLong())
                : outcome;
    }

    private Outcome insert(Step.Insert insert) {
        try {
            sql.insert(insert.sql());
            return onceVisible(insert);
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage());
            if (message.contains("has already been used")) {
                return unlessVisible(insert, new LabelSpent());
            }
            String what = "the INSERT into " + insert.table();
            return DorisErrors.isLinkFailure(e)
                    ? unlessVisible(insert, new Lost(DorisErrors.refusal(what, e)))
                    : judge(
                            insert,
                            DorisErrors.refusal(what, DorisErrors.withoutTrace(message) + reasons(message, null)),
                            true);
        }
    }

    /** Even a failure that Doris reports can follow a commit, if it is about time or the network. */
    private Outcome judge(Step.Write write, CdcException reason, boolean fromDoris) {
        if (DorisErrors.isOverloaded(reason.getMessage())) {
            cluster.paceOf(write.table()).slowDown();
        }
        if (fromDoris && !reason.code().isTransient()) {
            return new Refused(reason);
        }
        return unlessVisible(write, fromDoris ? new Refused(reason) : new Lost(reason));
    }

    private Outcome unlessVisible(Step.Write write, Outcome otherwise) {
        return stateOf(write.table().database(), write.label()) == LabelState.VISIBLE ? new Visible() : otherwise;
    }

    /** Doris has said that it is committed. An INSERT of no rows may leave its label unused. */
    private Outcome onceVisible(Step.Write write) {
        stateOf(write.table().database(), write.label());
        return new Visible();
    }

    /** The start of the error log that the text points to. It lies on a backend, under the cluster's own address for it. */
    private String reasons(String text, @Nullable URI answeredBy) {
        Matcher url = ERROR_LOG.matcher(text);
        if (!url.find()) {
            return "";
        }
        List<URI> servers = new ArrayList<>(cluster.config().backends());
        // The text of an INSERT's error can quote a row, so an address in it is not given the password.
        boolean logsIn = answeredBy != null || !servers.isEmpty();
        if (servers.isEmpty()) {
            URI named = URI.create(url.group(1));
            URI trusted =
                    answeredBy != null ? answeredBy : cluster.config().http().get(0);
            servers.add(URI.create(trusted.getScheme() + "://" + named.getAuthority()));
        }
        String failure = "";
        for (URI server : servers) {
            try {
                String log = http.ask(server, url.group(2), logsIn).text();
                if (log.contains("Reason")) {
                    return ". " + log.substring(0, Math.min(log.length(), REASON_CHARACTERS));
                }
            } catch (HttpPort.Silence e) {
                failure = ". Its error log could not be read. " + e.getMessage();
            }
        }
        return failure;
    }
}
