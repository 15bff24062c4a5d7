package io.cdcstream.target.doris;

import io.cdcstream.sql.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The headers of Stream Loads. */
final class LoadHeaders {
    static final Map<String, String> EMPTY_LOAD = Map.of("timeout", Long.toString(Cluster.LOAD_TIMEOUT.toSeconds()));

    private LoadHeaders() {}

    /** For JSON lines of which none may be rejected or changed. */
    static Map<String, String> strictJson(String zone) {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("format", "json");
        headers.put("read_json_by_line", "true");
        headers.put("strict_mode", "true");
        headers.put("max_filter_ratio", "0");
        headers.putAll(EMPTY_LOAD);
        headers.put("timezone", zone);
        return headers;
    }

    /** The same, but Doris may reject that many of the load's rows and no more. */
    static Map<String, String> tolerating(Map<String, String> headers, long rejected, long rows) {
        Map<String, String> lenient = new LinkedHashMap<>(headers);
        if (rejected > 0) {
            lenient.put("max_filter_ratio", String.format(Locale.ROOT, "%.12f", Math.min(1, (rejected + 0.5) / rows)));
        }
        return lenient;
    }

    /** The request, for EXPLAIN. */
    static List<String> explain(TableName table, Map<String, String> headers) {
        List<String> lines = new ArrayList<>(List.of("PUT " + Courier.pathOf(table), "  label: " + Route.ANY_LABEL));
        headers.forEach((name, value) -> lines.add("  " + name + ": " + value));
        return lines;
    }
}
