package io.keelmq.broker.internal.launch;

import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a stop request safe at any moment: a stop during the start waits for the start, then closes the service. */
final class StartStopGuard<T extends AutoCloseable> {
    interface Starter<T> {
        T start() throws IOException;
    }

    private @Nullable T running;
    private volatile boolean stopping;

    /** Starts the service. Returns empty if a stop was requested; {@link #stop} then closes the service. */
    synchronized Optional<T> start(Starter<T> starter) throws IOException {
        if (!stopping) {
            running = starter.start();
        }
        return stopping ? Optional.empty() : Optional.ofNullable(running);
    }

    /**
     * Waits for a start in progress. An interrupt would close the files that recovery is repairing.
     *
     * @return whether a service was running
     */
    boolean stop() throws Exception {
        stopping = true;
        synchronized (this) {
            if (running == null) {
                return false;
            }
            running.close();
            return true;
        }
    }
}
