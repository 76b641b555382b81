package io.keelmq.core.internal.inspect;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Reads from as many queues as 50 ms allow, for reports that must be quick however many there are. */
public final class SampledReads {
    private static final Duration TIME_TO_START = Duration.ofMillis(50);

    /** A read that has started gets longer, so that a slow disk still gives some results. */
    private static final Duration TIME_TO_FINISH = Duration.ofSeconds(1);

    private static final int MAX_IN_FLIGHT = 64;

    private SampledReads() {}

    /** Starts a read for each item in turn until the time is up, and waits for those. */
    public static <T> void run(Iterator<T> items, Function<T, CompletableFuture<?>> read) {
        long startNanos = System.nanoTime();
        do {
            List<CompletableFuture<?>> reads = new ArrayList<>();
            while (items.hasNext() && reads.size() < MAX_IN_FLIGHT) {
                reads.add(read.apply(items.next()));
            }
            var unused = AdminExecutor.within(
                    TIME_TO_FINISH,
                    CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                            .thenApply(done -> true));
        } while (items.hasNext() && System.nanoTime() - startNanos < TIME_TO_START.toNanos());
    }
}
