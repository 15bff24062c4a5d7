package io.cdcstream.tvf;

import static java.util.Objects.requireNonNull;

import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Sorts the options of a MongoDB URI. Only those known to be harmless reach the driver: among the rest are some that
 * read local files, send the connection elsewhere, or fetch credentials from the machine's surroundings.
 */
final class MongoUriOptions {
    static final String TLS = "tls";

    private static final String FLAG = "true|false";
    private static final String MILLISECONDS = "[0-9]{1,9}";
    private static final String NAME = "\\P{Cc}{1,120}";
    /** Each with the values that it may have. */
    private static final Map<String, String> PASSED_ON = Map.of(
            "replicaSet", NAME,
            "directConnection", FLAG,
            "authSource", NAME,
            "authMechanism", "SCRAM-SHA-1|SCRAM-SHA-256",
            "appName", NAME,
            "srvServiceName", NAME,
            "connectTimeoutMS", MILLISECONDS,
            "socketTimeoutMS", MILLISECONDS,
            "serverSelectionTimeoutMS", MILLISECONDS,
            "tlsAllowInvalidHostnames", FLAG);

    /** Common in pasted URIs, and about writing or about things that the reader settles for itself. */
    private static final Pattern NEEDLESS = Pattern.compile(
            "retrywrites|retryreads|w|journal|wtimeoutms|readconcernlevel|m(in|ax)poolsize|maxidletimems|uuidrepresentation");

    private static final Pattern UNSAFE =
            Pattern.compile("proxy.*|.*file.*|ssl(ca|cert|key).*|authmechanismproperties");

    private final Report report;
    private final Map<String, String> passedOn = new LinkedHashMap<>();
    private boolean encrypts;
    private boolean trustsAny;

    MongoUriOptions(boolean srv, Report report) {
        this.report = report;
        this.encrypts = srv;
    }

    void add(String key, String given) {
        String name = key.toLowerCase(Locale.ROOT);
        String value = given.strip().matches("(?i)" + FLAG) ? given.strip().toLowerCase(Locale.ROOT) : given.strip();
        Optional<String> known =
                PASSED_ON.keySet().stream().filter(key::equalsIgnoreCase).findFirst();
        String shown = key.matches("[\\w.]{1,64}") ? "The option " + key : "An option";
        if (known.isPresent()) {
            if (check(known.get(), value, requireNonNull(PASSED_ON.get(known.get())))) {
                passedOn.put(known.get(), value);
            }
        } else if (name.matches("tls|ssl")) {
            encrypts = check(key, value, FLAG) && value.equals("true");
        } else if (name.matches("tlsinsecure|tlsallowinvalidcertificates")) {
            trustsAny |= check(key, value, FLAG) && value.equals("true");
        } else if (UNSAFE.matcher(name).matches()) {
            report.refuse(
                    shown + " of uri is not allowed: it would read a local file or connect to another host.",
                    "Take it out. For a CA certificate, use ssl_mode=verify-ca with ssl_rootcert.");
        } else if (name.equals("readpreference")) {
            if (!value.equalsIgnoreCase("primary")) {
                report.warn(
                        "The option readPreference of uri is ignored. To read a secondary, name it alone, with directConnection=true.");
            }
        } else if (!NEEDLESS.matcher(name).matches()) {
            report.warn(shown + " of uri is ignored.");
        }
    }

    private boolean check(String key, String value, String valid) {
        if (!value.matches(valid)) {
            String wanted = valid.equals(NAME)
                    ? "a name"
                    : valid.equals(MILLISECONDS) ? "a whole number" : valid.replace("|", " or ");
            report.refuse(
                    "The option %s of uri has a value that is not supported.".formatted(key),
                    "Give %s, or take it out.".formatted(wanted));
        }
        return value.matches(valid);
    }

    Tls.Mode leastTls() {
        return encrypts && trustsAny ? Tls.Mode.REQUIRE : Tls.Mode.DISABLE;
    }

    Map<String, String> passedOn() {
        Map<String, String> all = new LinkedHashMap<>(passedOn);
        all.put(TLS, Boolean.toString(encrypts && !trustsAny));
        return Collections.unmodifiableMap(all);
    }
}
