package io.cdcstream.testing.doris;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The faults and holds that wait for a call. Each is used up by the first call whose subject its pattern matches. */
final class Faults {
    private record Armed(Enum<?> kind, Pattern subject, Hold hold) {}

    private final List<Armed> armed = new ArrayList<>();
    private final List<Hold> holds = new ArrayList<>();
    private final List<Pattern> denied = new ArrayList<>();

    synchronized Hold arm(Enum<?> kind, String subject) {
        Hold hold = new Hold();
        armed.add(new Armed(kind, Pattern.compile(subject, Pattern.DOTALL), hold));
        holds.add(hold);
        return hold;
    }

    synchronized void deny(String statements) {
        denied.add(Pattern.compile(statements, Pattern.DOTALL));
    }

    synchronized boolean denies(String statement) {
        return denied.stream().anyMatch(pattern -> pattern.matcher(statement).matches());
    }

    boolean strikes(Fault fault, String subject) {
        return take(fault, subject).isPresent();
    }

    void pass(Step step, String subject, Closeable connection) throws IOException {
        Optional<Armed> found = take(step, subject);
        if (found.isPresent()) {
            found.get().hold().pass(connection);
        }
    }

    private synchronized Optional<Armed> take(Enum<?> kind, String subject) {
        Optional<Armed> found = armed.stream()
                .filter(each -> each.kind().equals(kind)
                        && each.subject().matcher(subject).matches())
                .findFirst();
        found.ifPresent(armed::remove);
        return found;
    }

    synchronized List<String> pending() {
        return armed.stream().map(each -> each.kind() + " on " + each.subject()).toList();
    }

    synchronized void clear() {
        armed.clear();
        denied.clear();
        holds.forEach(Hold::abort);
        holds.clear();
    }
}
