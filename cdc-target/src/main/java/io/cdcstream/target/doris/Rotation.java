package io.cdcstream.target.doris;

import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Servers that can stand in for each other. One is used until it fails. Safe for several threads. */
final class Rotation {
    private final List<URI> servers;
    private int current;

    Rotation(List<URI> servers) {
        this.servers = List.copyOf(servers);
    }

    /** Each server once, the current one first. */
    synchronized List<URI> inTurn() {
        List<URI> order = new ArrayList<>(servers);
        Collections.rotate(order, -current);
        return order;
    }

    synchronized void passOver(URI server) {
        if (servers.get(current).equals(server)) {
            current = (current + 1) % servers.size();
        }
    }
}
