package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.DataFolder;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.sql.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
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

    /** By table, the ids of its partitions by their names. Doris gives new ones whenever it discards the rows. */
    Map<String, Map<String, String>> partitions = new TreeMap<>();

    /** A column that the job writes and has found missing. One that comes back under its name may be empty. */
    @Nullable
    String lostColumn;

    /** Staging tables that may exist. */
    List<TableName> staging = new ArrayList<>();

    /** What the job is paused for. */
    @Nullable
    Question question;

    /** The questions to which the user has said that the job is to go on. */
    Set<Question> waived = new TreeSet<>();

    /**
     * A batch on its way into Doris.
     *
     * @param state the job's, once all steps are made
     * @param steps those that are left
     * @param appends whether rows that are written twice would be there twice
     * @param begun whether any write of it is in the target
     * @param inDoubt whether the first step may have reached Doris
     */
    record Intent(String state, List<Step> steps, boolean appends, boolean begun, boolean inDoubt) {
        Intent doubted(boolean doubt) {
            return new Intent(state, steps, appends, begun, doubt);
        }

        Intent afterFirst() {
            return new Intent(state, replaced(List.of()), appends, begun || steps.get(0) instanceof Step.Write, false);
        }

        Intent withFirstAs(List<? extends Step> parts) {
            return new Intent(state, replaced(parts), appends, begun, false);
        }

        private List<Step> replaced(List<? extends Step> first) {
            return Stream.<Step>concat(first.stream(), steps.stream().skip(1)).toList();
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
        DataFolder.writePrivate(
                folder.resolve(FILE), JSON.valueToTree(this).toString().getBytes(UTF_8));
    }

    List<String> warnings() {
        return waived.stream().sorted().map(Question::warning).toList();
    }

    /** Takes the user's answer to the open question. */
    void decide(String property, String answer) {
        Question open = question;
        if (open == null || !open.property().equals(property)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The job was not paused for that, so %s has nothing to decide.".formatted(property),
                    "Its ErrorMsg in jobs() says what to do.");
        }
        if (!open.answers().contains(answer)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Invalid value for key '%s': %s.".formatted(property, answer),
                    "Give %s.".formatted(String.join(" or ", open.answers())));
        }
        switch (open) {
            case UNKNOWN_LOAD -> {
                Intent doubted = requireNonNull(intent);
                intent = answer.equals("skip") ? doubted.afterFirst() : doubted.doubted(false);
            }
            case RESTORED_FOLDER -> nextLabel = null;
            case REPLACED_TARGET -> forgetTarget();
            case LOWER_SEQUENCE -> {}
        }
        if (!open.warning().isEmpty()) {
            waived.add(open);
        }
        question = null;
    }

    /** Lets a job that copies its table again write whatever table now has the target's name. */
    void startOver() {
        partitions.clear();
        lostColumn = null;
        nextLabel = null;
    }

    /** The next batch takes the table as it finds it. */
    void forgetTarget() {
        partitions.clear();
        lostColumn = null;
    }

    private static CdcException damaged(Path file, @Nullable Exception cause) {
        return new CdcException(
                ErrorCode.INTERNAL,
                "%s is damaged.".formatted(file),
                "Restore the data folder from a backup, or create the job again.",
                cause);
    }
}
