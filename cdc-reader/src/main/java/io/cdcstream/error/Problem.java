package io.cdcstream.error;

/** Something wrong and what to do about it, each as whole sentences. Neither ever holds a password. */
public record Problem(String cause, String fix) {
    @Override
    public String toString() {
        return fix.isEmpty() ? cause : cause + " " + fix;
    }
}
