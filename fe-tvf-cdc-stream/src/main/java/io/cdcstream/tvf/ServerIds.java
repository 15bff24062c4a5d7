package io.cdcstream.tvf;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value of {@code server_id}: the ids from {@code first} to {@code last}, inclusive. */
public record ServerIds(long first, long last) {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,10})(?:\\s*-\\s*([0-9]{1,10}))?");

    static Optional<ServerIds> parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            return Optional.empty();
        }
        long first = Long.parseLong(form.group(1));
        long last = form.group(2) == null ? first : Long.parseLong(form.group(2));
        return Optional.of(new ServerIds(first, last))
                .filter(ids -> first >= 1 && first <= last && last <= Integer.MAX_VALUE);
    }

    long size() {
        return last - first + 1;
    }

    @Override
    public String toString() {
        return first == last ? Long.toString(first) : first + "-" + last;
    }
}
