package io.cdcstream.testing.rocketmq;

import org.apache.rocketmq.store.ha.DefaultHAService;

/** The broker's service for replicas, left unstarted: it would listen on every interface, whatever the settings. */
public final class NoReplication extends DefaultHAService {
    @Override
    public void start() {}

    @Override
    public void shutdown() {}
}
