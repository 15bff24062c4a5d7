package io.cdcstream.target.doris;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.cdcstream.sql.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A batch on its way into Doris. Its fields are a stored format. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class Intent {
    /** The job's, once all steps are made. */
    String state = "";

    /** Those that are left. */
    List<Part> parts = new ArrayList<>();

    /** Whether rows of it are in an appending table, so that the batch must not be read again. */
    boolean appended;

    /** Steps on one table, which are made in order. */
    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
    static final class Part {
        /** Whether rows that are written twice would be there twice. */
        final boolean appends;

        /** Those that are left. */
        final List<Step> steps;

        /** Whether any write of it is in the target. */
        boolean begun;

        /** Whether the first step may have reached Doris. */
        boolean inDoubt;

        /** Whether the user has been asked what became of the first step. */
        boolean asked;

        @JsonCreator
        Part(@JsonProperty("appends") boolean appends, @JsonProperty("steps") List<Step> steps) {
            this.appends = appends;
            this.steps = new ArrayList<>(steps);
        }

        Step first() {
            return steps.get(0);
        }
    }

    /** Notes that the part's first step is made. */
    void advance(Part part) {
        part.begun |= part.steps.remove(0) instanceof Step.Write;
        part.inDoubt = false;
        appended |= part.appends && part.begun;
    }

    boolean hasDoubts() {
        return parts.stream().anyMatch(part -> part.inDoubt);
    }

    /**
     * The parts that can make a step side by side: the first of each table. Appending tables come last, so that the batch
     * can be given up for as long as possible.
     */
    List<Part> nextParts() {
        boolean appending = parts.stream().allMatch(part -> part.appends);
        Set<TableName> tables = new HashSet<>();
        List<Part> next = new ArrayList<>();
        for (Part part : parts) {
            if (part.appends == appending && tables.add(part.first().table())) {
                next.add(part);
            }
        }
        return next;
    }
}
