package io.cdcstream.regression.faults;

/** Something that the product must not do. */
final class Finding extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Finding(String message) {
        super(message);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for this one method.
    static void unless(boolean holds, String message, Object... values) {
        if (!holds) {
            throw new Finding(String.format(message, values));
        }
    }
}
