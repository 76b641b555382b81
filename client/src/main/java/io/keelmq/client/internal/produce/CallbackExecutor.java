package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The thread that completes the application's futures, so that their code never holds up the network thread. */
public final class CallbackExecutor implements Executor {
    private final ThreadPoolExecutor executor = Threads.singleThreadExecutor("callbacks", Integer.MAX_VALUE);
    private volatile @Nullable Thread thread;

    @Override
    public void execute(Runnable task) {
        executor.execute(() -> {
            thread = Thread.currentThread();
            task.run();
        });
    }

    boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** What was handed in still runs. */
    public void close() {
        executor.shutdown();
        Thread running = thread;
        if (running != null && !isCurrentThread()) {
            Threads.join(running);
        }
    }
}
