package io.cdcstream.target.embedded.dialect;

/** What all parts of one translation share. */
final class Translation {
    final Environment environment;
    final Use use;
    final Casts casts;
    final Depth depth = new Depth();
    final PlanHeight height = new PlanHeight();
    private int aliases;

    Translation(Environment environment, Use use) {
        this.environment = environment;
        this.use = use;
        this.casts = new Casts(environment.zone());
    }

    String newAlias() {
        return "_t" + ++aliases;
    }

    /** Refuses, in a job, something whose answer does not follow from the row. */
    void requireOutsideJob(String what) {
        if (use != Use.STATEMENT) {
            throw Refusals.invalid(
                    "A job cannot use " + what + ", because its answer can change between runs.",
                    "Compute it when you query the target table.");
        }
    }

    void requireOutsideKey(String what) {
        if (use == Use.JOB_KEY) {
            throw Refusals.invalid(
                    "A job cannot use " + what + " in a key or in WHERE, because its answer changes between runs.",
                    "Use it for a value column only.");
        }
    }
}
