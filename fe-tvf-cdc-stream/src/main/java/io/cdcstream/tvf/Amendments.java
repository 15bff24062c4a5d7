package io.cdcstream.tvf;

import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The rules of ALTER JOB that both forms of job have. */
final class Amendments {
    static final String NEW_JOB = "Leave it out, or create another job.";
    static final String MOVE = "It says where the job began. To move the job, give PROPERTIES (\"offset\" = '{...}').";

    /** Ends a key that names the variable which holds a secret, in place of the secret's own key. */
    private static final String FROM_ENVIRONMENT = "_env";

    private Amendments() {}

    /** The job's values, with those given in their place. A blank one takes its key out, and a masked one changes nothing. */
    static Map<String, String> merge(Map<String, String> job, Map<String, String> given) {
        Map<String, String> merged = new LinkedHashMap<>(job);
        given.forEach((key, value) -> {
            String rival = key.endsWith(FROM_ENVIRONMENT)
                    ? key.substring(0, key.length() - FROM_ENVIRONMENT.length())
                    : key + FROM_ENVIRONMENT;
            if (!given.containsKey(rival)) {
                merged.remove(rival);
            }
            String old = job.get(key);
            if (value.isBlank() && !key.equals(Parameters.PASSWORD.key())) {
                merged.remove(key);
            } else if (old == null || !(value.equals(Masking.MASK) || value.equals(Masking.url(old)))) {
                merged.put(key, value);
            }
        });
        return merged;
    }

    /** Refuses options of the URL that would make later values differ from earlier ones. */
    static void checkValueOptions(SourceSettings before, ZoneId zone, SourceSettings after, Report report) {
        ZoneId named = after.url().zone();
        if (named != null && !named.getRules().equals(zone.getRules())) {
            report.refuse(
                    "The job's time zone, %s, cannot be modified in ALTER JOB, but jdbc_url names %s."
                            .formatted(zone, named),
                    NEW_JOB);
        }
        String option = "tinyInt1isBit";
        if (!Objects.equals(
                before.url().options().get(option), after.url().options().get(option))) {
            report.refuse(
                    "The option %s of jdbc_url cannot be modified in ALTER JOB, since it changes values."
                            .formatted(option),
                    "Give it as the job has it.");
        }
    }
}
