package io.cdcstream.target.embedded.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Doris's string functions. Positions and lengths count code points, from 1. */
final class Texts {
    private static final int LONGEST_MADE_TEXT = 1 << 20;

    private Texts() {}

    static String substring(String text, long position, long length) {
        int size = size(text);
        long start = position < 0 ? size + position : position - 1;
        if (start < 0 || start >= size || length <= 0) {
            return "";
        }
        int from = text.offsetByCodePoints(0, (int) start);
        return text.substring(from, text.offsetByCodePoints(from, (int) Math.min(length, size - start)));
    }

    /** A negative length is a position from the left. */
    static String right(String text, long length) {
        return substring(text, -Math.min(length, size(text)), Integer.MAX_VALUE);
    }

    static String substringIndex(String text, String delimiter, long count) {
        if (delimiter.isEmpty() || count == 0) {
            return "";
        }
        int at = count > 0 ? -delimiter.length() : text.length();
        for (long found = 0; found < Math.abs(count); found++) {
            at = count > 0
                    ? text.indexOf(delimiter, at + delimiter.length())
                    : text.lastIndexOf(delimiter, at - delimiter.length());
            if (at < 0) {
                return text;
            }
        }
        return count > 0 ? text.substring(0, at) : text.substring(at + delimiter.length());
    }

    /** NULL where there is no such part, and where the delimiter does not occur at all. */
    static @Nullable String splitPart(String text, String delimiter, long index) {
        if (index == 0) {
            return null;
        }
        if (delimiter.isEmpty()) {
            return "";
        }
        String[] parts = text.split(Pattern.quote(delimiter), -1);
        long at = index > 0 ? index - 1 : parts.length + index;
        return parts.length == 1 || at < 0 || at >= parts.length ? null : parts[(int) at];
    }

    static int locate(String part, String text, long start) {
        if (start < 1 || start > Math.max(1, size(text))) {
            return 0;
        }
        int at = text.indexOf(part, text.offsetByCodePoints(0, (int) start - 1));
        return at < 0 ? 0 : text.codePointCount(0, at) + 1;
    }

    static @Nullable String pad(String text, long length, String filler, boolean atStart) {
        long missing = length - size(text);
        if (length < 0) {
            return null;
        }
        if (missing <= 0) {
            return substring(text, 1, length);
        }
        if (filler.isEmpty()) {
            return "";
        }
        String padding = substring(repeat(filler, (missing - 1) / size(filler) + 1), 1, missing);
        return atStart ? padding + text : text + padding;
    }

    static String trimStart(String text, String removed) {
        int start = 0;
        while (!removed.isEmpty() && text.startsWith(removed, start)) {
            start += removed.length();
        }
        return text.substring(start);
    }

    static String trimEnd(String text, String removed) {
        int end = text.length();
        while (!removed.isEmpty() && text.startsWith(removed, end - removed.length())) {
            end -= removed.length();
        }
        return text.substring(0, end);
    }

    static String repeat(String text, long times) {
        if (times > 1 && times * text.length() > LONGEST_MADE_TEXT) {
            throw Refusals.badValue("Repeating or padding makes at most " + LONGEST_MADE_TEXT + " characters.");
        }
        return text.repeat((int) Math.max(0, times));
    }

    static @Nullable String fromBase64(String text) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
        try {
            return text.length() % 4 == 0
                    ? UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString()
                    : null;
        } catch (CharacterCodingException notText) {
            throw Refusals.badValue(
                    "from_base64() of " + Refusals.shown(text) + " is not UTF-8, as all text here must be.");
        }
    }

    /** A pattern with backslash as its escape. Doris takes an escape before an ordinary character literally. */
    static String likePattern(String pattern, char escape) {
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (at < pattern.length()) {
            char c = pattern.charAt(at++);
            if (c == escape && at < pattern.length() && ("%_" + escape).indexOf(pattern.charAt(at)) >= 0) {
                result.append('\\').append(pattern.charAt(at++));
            } else {
                result.append(c == '\\' ? "\\" : "").append(c);
            }
        }
        return result.toString();
    }

    private static int size(String text) {
        return text.codePointCount(0, text.length());
    }
}
