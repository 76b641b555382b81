package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.Connections;
import java.util.concurrent.TimeUnit;

/** Asks the name service when a broker fails or falls silent: a machine that has died closes no connection. Network thread only. */
public final class MasterWatch {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Connections connections;
    private final NameService nameService;
    private long askedNanos = System.nanoTime() - 2 * TICK_NANOS;
    private boolean asking;

    public MasterWatch(Connections connections, NameService nameService) {
        this.connections = connections;
        this.nameService = nameService;
    }

    /** Any thread. A held pull counts as silence, so this costs an idle consumer a request a second. */
    public void watchSilence() {
        connections
                .thread()
                .schedule(
                        () -> {
                            if (connections.findSilence()) {
                                ask(3 * TICK_NANOS / 2);
                            }
                            watchSilence();
                        },
                        TICK_NANOS);
    }

    /** Any thread. */
    public void doubt() {
        connections.thread().execute(() -> ask(GAP_NANOS));
    }

    private void ask(long gapNanos) {
        if (!asking && System.nanoTime() - askedNanos >= gapNanos) {
            asking = true;
            askedNanos = System.nanoTime();
            var unused = nameService
                    .brokersAsync()
                    .whenCompleteAsync((brokers, failure) -> asking = false, connections.thread());
        }
    }
}
