package io.keelmq.broker.internal.launch;

import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets a stop that comes at any moment, during the start too, close all that was opened. */
final class StartStopGuard<T extends AutoCloseable> {
    interface Starter<T> {
        T start() throws IOException;
    }

    private @Nullable T running;
    private volatile boolean stopping;

    /** Empty if a stop has come, which then closes the service. */
    synchronized Optional<T> start(Starter<T> starter) throws IOException {
        if (!stopping) {
            running = starter.start();
        }
        return stopping ? Optional.empty() : Optional.ofNullable(running);
    }

    /**
     * Waits for a start that is under way; an interrupt would close the files that it is mending.
     *
     * @return whether there was anything to stop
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
