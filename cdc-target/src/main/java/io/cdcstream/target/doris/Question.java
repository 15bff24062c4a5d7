package io.cdcstream.target.doris;

import java.util.List;

/** What only the user can decide about a paused job, with a property of RESUME JOB. A stored format. */
enum Question {
    UNKNOWN_LOAD("on_unknown_load", ""),
    RESTORED_FOLDER(
            "on_unknown_load",
            "The job went on from a data folder that was older than its target, so some rows may be there twice."),
    LOWER_SEQUENCE(
            "on_lower_sequence",
            "Changes that lose to a higher stored value of the target's sequence column are ignored."),
    REPLACED_TARGET(
            "on_replaced_target",
            "The target was replaced, truncated or lost a column under the job, so it may lack what the job had written.");

    private final String property;
    private final String warning;

    Question(String property, String warning) {
        this.property = property;
        this.warning = warning;
    }

    String property() {
        return property;
    }

    List<String> answers() {
        return switch (this) {
            case UNKNOWN_LOAD -> List.of("resend", "skip");
            case RESTORED_FOLDER -> List.of("resend");
            case LOWER_SEQUENCE, REPLACED_TARGET -> List.of("ignore");
        };
    }

    /** How the target may differ once the user has let the job go on; empty if it does not. */
    String warning() {
        return warning;
    }

    /** The end of the statement that gives this answer. */
    String resumeWith(String answer) {
        return "RESUME JOB with PROPERTIES (\"%s\" = \"%s\")".formatted(property, answer);
    }
}
