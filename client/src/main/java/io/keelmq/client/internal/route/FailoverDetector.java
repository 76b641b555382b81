package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.ConnectionPool;
import java.util.concurrent.TimeUnit;

/**
 * Refreshes the broker addresses when a broker fails or stops responding, to find a new leader. It cannot wait for a
 * disconnect, because a machine that has died closes no connection. Network thread only.
 */
public final class FailoverDetector {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final ConnectionPool connections;
    private final NameServiceClient nameService;
    private long refreshedAtNanos = System.nanoTime() - 2 * TICK_NANOS;
    private boolean refreshing;

    public FailoverDetector(ConnectionPool connections, NameServiceClient nameService) {
        this.connections = connections;
        this.nameService = nameService;
    }

    /**
     * Starts the periodic check. A long poll looks like a stall, so an idle consumer makes one request a second.
     * Thread-safe.
     */
    public void monitorStalledConnections() {
        connections
                .thread()
                .schedule(
                        () -> {
                            if (connections.hasStalledConnection()) {
                                refresh(3 * TICK_NANOS / 2);
                            }
                            monitorStalledConnections();
                        },
                        TICK_NANOS);
    }

    /** Thread-safe. */
    public void requestRefresh() {
        connections.thread().execute(() -> refresh(GAP_NANOS));
    }

    private void refresh(long gapNanos) {
        if (!refreshing && System.nanoTime() - refreshedAtNanos >= gapNanos) {
            refreshing = true;
            refreshedAtNanos = System.nanoTime();
            var unused = nameService
                    .brokersAsync()
                    .whenCompleteAsync((brokers, failure) -> refreshing = false, connections.thread());
        }
    }
}
