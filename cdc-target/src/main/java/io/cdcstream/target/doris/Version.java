package io.cdcstream.target.doris;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of Doris. Both numbers are 0 for a build that does not name one. */
record Version(int major, int minor) {
    private static final Pattern BUILD = Pattern.compile("doris-(\\d{1,3})\\.(\\d{1,3})\\.");

    /** From {@code @@version_comment}. */
    static Version of(String comment) {
        Matcher build = BUILD.matcher(comment);
        return build.find()
                ? new Version(Integer.parseInt(build.group(1)), Integer.parseInt(build.group(2)))
                : new Version(0, 0);
    }

    boolean isAtLeast(int otherMajor, int otherMinor) {
        return major > otherMajor || (major == otherMajor && minor >= otherMinor);
    }

    boolean isTooOld() {
        return major > 0 && !isAtLeast(2, 1);
    }
}
