package io.cdcstream.target.doris;

import java.util.List;

/** What only the user can decide about a paused job, with a property of RESUME JOB. A stored format. */
enum Question {
    UNKNOWN_LOAD("on_unknown_load", List.of("resend", "skip"), ""),
    RESTORED_FOLDER(
            "on_unknown_load",
            List.of("resend"),
            "The job went on from a data folder that was older than its target, so some rows may be there twice."),
    LOWER_SEQUENCE(
            "on_lower_sequence",
            List.of("ignore"),
            "Changes that lose to a higher stored value of the target's sequence column are ignored."),
    REPLACED_TARGET(
            "on_replaced_target",
            List.of("ignore"),
            "The target was replaced or truncated under the job, so it may lack rows that the job had written.");

    private final String property;
    private final List<String> answers;
    private final String warning;

    Question(String property, List<String> answers, String warning) {
        this.property = property;
        this.answers = answers;
        this.warning = warning;
    }

    String property() {
        return property;
    }

    List<String> answers() {
        return answers;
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
