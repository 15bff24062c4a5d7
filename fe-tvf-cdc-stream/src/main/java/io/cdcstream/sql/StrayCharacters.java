package io.cdcstream.sql;

import io.cdcstream.error.Problem;
import java.text.Normalizer;

/** Explains the characters that word processors, web pages and input methods put into SQL. */
final class StrayCharacters {
    private static final int REPLACEMENT = 0xFFFD;

    private StrayCharacters() {}

    static boolean isCurlyQuote(int c) {
        return c >= '‘' && c <= '‟';
    }

    static Problem explain(int c) {
        String code = "U+%04X".formatted(c);
        String shown = Character.toString(c);
        String plain = Normalizer.normalize(shown, Normalizer.Form.NFKC);
        if (isCurlyQuote(c)) {
            return new Problem(
                    "There is a curly quote %s (%s), as word processors write them.".formatted(shown, code),
                    "Replace the curly quotes with straight ones: \" or '.");
        }
        if (c == REPLACEMENT) {
            return new Problem("The text is not valid UTF-8.", "Save it as UTF-8, not as GBK or another encoding.");
        }
        if (Character.isSpaceChar(c)) {
            return new Problem(
                    "There is a %s space (%s).".formatted(c == 0x3000 ? "full-width" : "non-breaking or special", code),
                    "Replace it with an ordinary space.");
        }
        if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
            return new Problem(
                    "There is an invisible character (%s).".formatted(code), "Delete it, and save as UTF-8.");
        }
        if (plain.length() == 1 && plain.charAt(0) <= '~') {
            return new Problem(
                    "There is full-width punctuation %s (%s).".formatted(shown, code),
                    "Replace it with the ASCII character " + plain);
        }
        return new Problem(
                "The character %s (%s) has no meaning outside quotes.".formatted(shown, code),
                "Replace it with ASCII punctuation, or put the name in backticks.");
    }
}
