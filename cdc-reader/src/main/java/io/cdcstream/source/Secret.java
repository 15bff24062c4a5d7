package io.cdcstream.source;

/** A password, in a type that does not print it. */
public record Secret(String reveal) {
    @Override
    public String toString() {
        return "***";
    }
}
