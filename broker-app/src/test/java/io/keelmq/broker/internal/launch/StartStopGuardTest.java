package io.keelmq.broker.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.Closeable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Tests stop requests that arrive before or during the start. */
class StartStopGuardTest {
    private final StartStopGuard<Closeable> guard = new StartStopGuard<>();
    private final List<String> events = new CopyOnWriteArrayList<>();

    private Closeable open() {
        events.add("opened");
        return () -> events.add("closed");
    }

    @Test
    void aStopBeforeTheStartPreventsIt() throws Exception {
        assertThat(guard.stop()).isFalse();

        assertThat(guard.start(this::open)).isEmpty();
        assertThat(events).isEmpty();
    }

    @Test
    void aStopDuringTheStartWaitsAndThenCloses() throws Exception {
        FutureTask<Boolean> stop = new FutureTask<>(guard::stop);
        Thread stopper = new Thread(stop);

        Optional<Closeable> started = guard.start(() -> {
            stopper.start();
            await().until(() -> stopper.getState() == Thread.State.BLOCKED);
            return open();
        });

        assertThat(stop.get()).isTrue();
        assertThat(started).isEmpty();
        assertThat(events).containsExactly("opened", "closed");
    }
}
