package io.cdcstream.testing.doris;

/** How a stand-in is set up. The limit on a body is Doris's {@code streaming_load_max_mb}, in bytes. */
public record ClusterOptions(
        int frontends, Https https, String version, long maxBodyBytes, boolean backendAddressReachable) {
    public enum Https {
        NOWHERE,
        /** The redirect then leads from HTTPS to HTTP. */
        FRONTENDS,
        EVERYWHERE
    }

    public static ClusterOptions defaults() {
        return new ClusterOptions(1, Https.NOWHERE, "2.1.7", 10_240L << 20, true);
    }

    public ClusterOptions withFrontends(int count) {
        return new ClusterOptions(count, https, version, maxBodyBytes, backendAddressReachable);
    }

    public ClusterOptions withHttps() {
        return withHttps(Https.EVERYWHERE);
    }

    public ClusterOptions withHttps(Https where) {
        return new ClusterOptions(frontends, where, version, maxBodyBytes, backendAddressReachable);
    }

    /** Decides the version that is reported, and how DESC spells types. */
    public ClusterOptions withVersion(String number) {
        return new ClusterOptions(frontends, https, number, maxBodyBytes, backendAddressReachable);
    }

    public ClusterOptions withMaxBodyBytes(long bytes) {
        return new ClusterOptions(frontends, https, version, bytes, backendAddressReachable);
    }

    /** As behind NAT: the cluster names its backend by an address that refuses connections. */
    public ClusterOptions withUnreachableBackendAddress() {
        return new ClusterOptions(frontends, https, version, maxBodyBytes, false);
    }

    String build() {
        return "doris-" + version + "-rc01-0000000000";
    }
}
