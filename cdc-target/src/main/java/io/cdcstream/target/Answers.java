package io.cdcstream.target;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.List;

/** Checks what RESUME JOB answers to a target's question. */
public final class Answers {
    private Answers() {}

    public static CdcException notAsked(String property) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The job was not paused for that, so %s has nothing to decide.".formatted(property),
                "Its ErrorMsg in jobs() says what to do.");
    }

    /** The choice that the answer names, in any letter case. */
    public static String choose(String property, String answer, List<String> choices) {
        return choices.stream()
                .filter(answer::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "Invalid value for key '%s': %s.".formatted(property, answer),
                        "Give %s.".formatted(String.join(" or ", choices))));
    }
}
