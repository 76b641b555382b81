package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Bounds the heap of the sends that are queued for the store's delivery thread, and counts them in the statistics.
 * These are possible duplicates, replies, dead letters and the console's test messages. Thread-safe.
 */
public final class QueuedSends {
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    /** The heap that a draft takes, apart from its body and properties. */
    private static final int DRAFT_BYTES = 1024;

    private final TrafficCounters traffic;
    private final AtomicLong bytesInFlight = new AtomicLong();

    public QueuedSends(TrafficCounters traffic) {
        this.traffic = traffic;
    }

    static long heapBytesOf(List<MessageDraft> messages) {
        return messages.stream()
                .mapToLong(message ->
                        DRAFT_BYTES + message.bodyBytes() + message.properties().length())
                .sum();
    }

    /** Starts {@code store}, unless too many sends are queued already. */
    CompletableFuture<DeduplicatedSend.Receipt> submit(
            List<MessageDraft> messages, Supplier<CompletableFuture<DeduplicatedSend.Receipt>> store) {
        if (bytesInFlight.get() > MAX_BYTES) {
            throw new BrokerException(Status.BUSY, "too many sends are waiting to be stored; try again");
        }
        long bytes = heapBytesOf(messages);
        long startNanos = System.nanoTime();
        CompletableFuture<DeduplicatedSend.Receipt> stored = store.get();
        bytesInFlight.addAndGet(bytes);
        return stored.whenComplete((receipt, failure) -> {
            bytesInFlight.addAndGet(-bytes);
            if (failure == null) {
                traffic.messagesIn.add(messages.size());
                traffic.sendLatency.record(System.nanoTime() - startNanos, 1);
            }
        });
    }
}
