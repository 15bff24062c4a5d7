package io.cdcstream.sql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gathers all that is wrong with a statement, so that a user can mend it in one go. */
public final class Report {
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private ErrorCode firstCode = ErrorCode.INVALID_STATEMENT;

    public void refuse(String cause, String fix) {
        refuse(ErrorCode.INVALID_STATEMENT, new Problem(cause, fix));
    }

    public void refuse(ErrorCode code, Problem problem) {
        if (problems.isEmpty()) {
            firstCode = code;
        }
        problems.add(problem);
    }

    /** The step's result; empty if it failed, which is then recorded. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (CdcException e) {
            if (e.code() == ErrorCode.CANCELLED) {
                throw e;
            }
            refuse(e.code(), new Problem(e.getMessage(), ""));
            return Optional.empty();
        }
    }

    /** Whether the step passed. If not, its failure is recorded. */
    public boolean passes(Runnable step) {
        return attempt(() -> {
                    step.run();
                    return true;
                })
                .isPresent();
    }

    /** Runs a step that stops at its own problems alone, and takes over its problems and warnings. */
    public <T> Optional<T> part(Function<Report, T> step) {
        Report part = new Report();
        Optional<T> result = part.attemptUnlessRefused(() -> step.apply(part));
        part.problems.forEach(problem -> refuse(part.firstCode, problem));
        warnings.addAll(part.warnings);
        return result;
    }

    private <T> Optional<T> attemptUnlessRefused(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (CdcException e) {
            if (!refused()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Something for the client's warnings, which does not stop the statement. */
    public void warn(String warning) {
        warnings.add(warning);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    public boolean refused() {
        return !problems.isEmpty();
    }

    public void throwIfRefused() {
        if (refused()) {
            throw CdcException.of(firstCode, List.copyOf(problems));
        }
    }
}
