package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.Answers;
import io.cdcstream.tvf.InsertPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the data folder remembers of one job's writes to Doris. Its fields are a stored format. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class Ledger {
    private static final int FORMAT = 1;
    private static final String FILE = "ledger.json";
    private static final ObjectMapper JSON = new ObjectMapper();

    int format = FORMAT;

    /** The job's state as of its last whole batch. */
    @Nullable
    String state;

    @Nullable
    Intent intent;

    /** How the labels of the next batch will begin. If Doris knows them already, this file is an old copy. */
    @Nullable
    String nextLabel;

    @Nullable
    Witness witness;

    /** By source and target table. */
    Map<String, Footprint> footprints = new TreeMap<>();

    /** The column types of each table that shards share, as last seen. A ledger without them learns them anew. */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    Map<String, Map<String, DataType>> sharedTypes = new TreeMap<>();

    /** Which of the job's tables is next to be looked at while no batch writes it. */
    int turn;

    /** The table for which an ALTER of the job may be under way. */
    @Nullable
    TableName altering;

    /** Tables that the job has altered, and whose plans may still be those of before. */
    Set<TableName> altered = new LinkedHashSet<>();

    /** Staging tables that may exist. */
    List<TableName> staging = new ArrayList<>();

    /** What the job is paused for. */
    @Nullable
    Question question;

    /** The questions to which the user has said that the job is to go on. */
    Set<Question> waived = new TreeSet<>();

    /** What the target table was like when the job last saw that it held the rows of one source table. */
    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
    static final class Footprint {
        final TableName table;

        /** The ids of its partitions by their names. Doris gives new ones whenever it discards the rows. */
        Map<String, String> partitions = Map.of();

        /** A column that the job writes and has found missing. One that comes back under its name may be empty. */
        @Nullable
        String lostColumn;

        @JsonCreator
        Footprint(@JsonProperty("table") TableName table) {
            this.table = table;
        }
    }

    /**
     * The last label known to have finished. Doris forgets labels oldest first, so while it knows this one, a later one
     * that it does not know was never used.
     */
    record Witness(String database, String label, long millis) {}

    static Ledger read(Path folder) {
        Path file = folder.resolve(FILE);
        try {
            JsonNode json = JSON.readTree(Files.readAllBytes(file));
            if (json.path("format").asInt() > FORMAT) {
                throw new CdcException(
                        ErrorCode.INTERNAL,
                        "%s has a newer format than this release reads.".formatted(file),
                        "Run the release that wrote it, or a later one.");
            }
            if (json.path("format").asInt() != FORMAT) {
                throw damaged(file, null);
            }
            return JSON.treeToValue(json, Ledger.class);
        } catch (NoSuchFileException e) {
            return new Ledger();
        } catch (JsonProcessingException e) {
            throw damaged(file, e);
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    void save(Path folder) {
        PrivateFiles.write(
                folder.resolve(FILE), JSON.valueToTree(this).toString().getBytes(UTF_8));
    }

    Footprint footprintOf(InsertPlan plan) {
        return footprints.computeIfAbsent(
                keyOf(plan), any -> new Footprint(plan.target().name()));
    }

    /** Concerns only a source table of which the job has written rows since it last started over. */
    void loseColumn(InsertPlan plan, String column) {
        Footprint footprint = footprints.get(keyOf(plan));
        if (footprint != null) {
            footprint.lostColumn = column;
        }
    }

    private static String keyOf(InsertPlan plan) {
        return "%s.%s into %s"
                .formatted(
                        Quoting.name(plan.source().namespace()),
                        Quoting.name(plan.source().name()),
                        Quoting.name(plan.target().name()));
    }

    List<String> warnings() {
        return waived.stream().sorted().map(Question::warning).toList();
    }

    /** Takes the user's answer to the open question. */
    void decide(String property, String answer) {
        Question open = question;
        if (open == null || !open.property().equals(property)) {
            throw Answers.notAsked(property);
        }
        String choice = Answers.choose(property, answer, open.answers());
        switch (open) {
            case UNKNOWN_LOAD -> {
                Intent batch = requireNonNull(intent);
                Intent.Part doubted = batch.parts.stream()
                        .filter(part -> part.asked)
                        .findFirst()
                        .orElseThrow();
                doubted.asked = false;
                doubted.inDoubt = false;
                if (choice.equals("skip")) {
                    batch.advance(doubted);
                }
            }
            case RESTORED_FOLDER -> nextLabel = null;
            case REPLACED_TARGET -> footprints.clear();
            case LOWER_SEQUENCE -> {}
        }
        if (!open.warning().isEmpty()) {
            waived.add(open);
        }
        question = null;
    }

    /** Lets a job that copies its table again write whatever table now has the target's name. */
    void startOver() {
        footprints.clear();
        nextLabel = null;
    }

    /** The same for one source table. */
    void startOver(InsertPlan plan) {
        footprints.remove(keyOf(plan));
    }

    private static CdcException damaged(Path file, @Nullable Exception cause) {
        return new CdcException(
                ErrorCode.INTERNAL,
                "%s is damaged.".formatted(file),
                "Restore the data folder from a backup, or create the job again.",
                cause);
    }
}
