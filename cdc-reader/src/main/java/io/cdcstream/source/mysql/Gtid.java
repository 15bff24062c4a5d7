package io.cdcstream.source.mysql;

/**
 * The id of one transaction, which it keeps on every replica.
 *
 * @param origin {@code uuid} or {@code uuid:tag}
 */
record Gtid(String origin, long number) {
    /** @throws IllegalArgumentException if the text is not one id */
    static Gtid parse(String text) {
        String canonical = GtidSet.parse(text).toString();
        if (!canonical.matches("[^,]+:[0-9]+")) {
            throw new IllegalArgumentException(text);
        }
        int colon = canonical.lastIndexOf(':');
        return new Gtid(canonical.substring(0, colon), Long.parseLong(canonical.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return origin + ":" + number;
    }
}
