package io.cdcstream.testing.doris;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Ports;
import io.cdcstream.testing.ServerTls;
import io.cdcstream.testing.doris.wire.Listener;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * A Doris cluster in this JVM, on loopback ports. It really applies loads, refuses what Doris refuses and whatever it
 * does not know, and where Doris's versions differ or promise nothing it does what is worst for a client.
 */
public final class DorisStandIn implements DorisCluster, AutoCloseable {
    private final Cluster cluster;
    private final Backend backend;
    private final Listener deadEnd = new Listener(Socket::close);

    private DorisStandIn(ClusterOptions options) {
        cluster = new Cluster(options);
        Optional<SSLContext> tls = options.https() == ClusterOptions.Https.NOWHERE
                ? Optional.empty()
                : Optional.of(ServerTls.load().context());
        backend = new Backend(cluster, tls.filter(unused -> options.https() == ClusterOptions.Https.EVERYWHERE));
        backend.start();
        cluster.backendPort = options.backendAddressReachable()
                ? backend.httpPort()
                : deadEnd.stop().port();
        for (int i = 0; i < options.frontends(); i++) {
            cluster.frontends.add(new Frontend(cluster, tls));
        }
        cluster.frontends.forEach(Frontend::start);
    }

    public static DorisStandIn start() {
        return start(ClusterOptions.defaults());
    }

    public static DorisStandIn start(ClusterOptions options) {
        return new DorisStandIn(options);
    }

    public String host() {
        return Ports.LOOPBACK;
    }

    public String user() {
        return Cluster.USER;
    }

    @Override
    public String password() {
        return cluster.password;
    }

    public Path caCertificate() {
        return ServerTls.load().caCertificate();
    }

    public Frontend frontend(int index) {
        return cluster.frontends.get(index);
    }

    public Backend backend() {
        return backend;
    }

    @Override
    public List<String> commandLine() {
        return List.of(
                "--doris",
                        cluster.frontends.stream()
                                .map(each -> host() + ":" + each.queryPort())
                                .collect(joining(",")),
                "--doris-user", user(),
                "--doris-http",
                        cluster.frontends.stream().map(Frontend::httpUrl).collect(joining(",")));
    }

    @Override
    public Connection connect() throws SQLException {
        String url =
                "jdbc:mysql://%s:%d/".formatted(host(), frontend(0).master().queryPort());
        return DriverManager.getConnection(url, user(), password());
    }

    /** Befalls the next writes with rows whose {@code database.table} matches the pattern. */
    public void inject(Fault fault, String tables, int times) {
        for (int i = 0; i < times; i++) {
            cluster.faults.arm(fault, tables);
        }
    }

    /** The pattern is for the {@code database.table} of a write with rows, or for the whole text of a statement. */
    public Hold holdAt(Step step, String subject) {
        return cluster.faults.arm(step, subject);
    }

    /** Until {@link #heal}, the account lacks the privilege for the statements whose whole text matches. */
    public void deny(String statements) {
        cluster.faults.deny(statements);
    }

    /** Until {@link #heal}, no schema change in the background comes to its end. */
    public void stallSchemaChanges() {
        cluster.change(() -> cluster.schemaChanges.stalled = true);
    }

    /** Until {@link #heal}, a table that names no number of replicas wants three, which one backend cannot hold. */
    public void wantThreeReplicas() {
        cluster.defaultReplicas = 3;
    }

    /** The faults and holds that no call has met yet. */
    public List<String> pendingFaults() {
        return cluster.faults.pending();
    }

    /** Disarms all faults, aborts all holds, lets schema changes end, and publishes what is committed. */
    public void heal() {
        cluster.faults.clear();
        cluster.defaultReplicas = 1;
        cluster.change(() -> cluster.schemaChanges.stalled = false);
        publish();
    }

    /** Ends every {@link Fault#PUBLISH_TIMEOUT}. */
    public void publish() {
        cluster.change(cluster.transactions::publishAll);
    }

    /** Forgets the labels of all finished loads, as Doris does after twelve hours or 2,000 loads. */
    public void expireLabels() {
        cluster.change(() -> cluster.transactions.forgetFinished(".*"));
    }

    public String labelState(String database, String label) {
        return cluster.locked(() -> cluster.transactions.stateOf(database, label));
    }

    public List<Write> writes() {
        return List.copyOf(cluster.writes);
    }

    public List<String> statements() {
        return List.copyOf(cluster.statements);
    }

    /** What was refused because the stand-in does not know it, rather than because Doris refuses it. */
    public List<String> unknownCalls() {
        return List.copyOf(cluster.unknownCalls);
    }

    @Override
    public void close() {
        cluster.faults.clear();
        cluster.frontends.forEach(Frontend::close);
        backend.close();
        deadEnd.close();
        cluster.change(cluster.engine::close);
    }
}
