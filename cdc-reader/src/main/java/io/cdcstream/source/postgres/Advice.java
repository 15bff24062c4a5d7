package io.cdcstream.source.postgres;

/** Fixes that several failures share. */
final class Advice {
    static final String COPY_AGAIN = "Run RESYNC JOB to copy the table again.";

    private Advice() {}

    /** How to change a setting that needs a restart, on each kind of server. */
    static String raise(String setting) {
        return ("Raise %1$s (ALTER SYSTEM SET %1$s = ...; on RDS and Aurora in the parameter group, on Cloud SQL as a"
                        + " flag) and restart the server.")
                .formatted(setting);
    }
}
