package io.keelmq.store.internal.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One pop in the making: what it has taken, and what must be on disk before it is answered. */
final class Pop {
    final PopQuery query;
    final long nowMillis;

    private final List<Popped.Part> parts = new ArrayList<>();
    private final List<CompletableFuture<Void>> writes = new ArrayList<>();
    private int messages;
    private int bytes;
    private long rest;
    private long blockedUntilMillis;

    Pop(PopQuery query, long nowMillis) {
        this.query = query;
        this.nowMillis = nowMillis;
    }

    boolean isFull() {
        return messages >= query.maxMessages() || bytes >= query.maxBytes();
    }

    int messagesLeft() {
        return query.maxMessages() - messages;
    }

    int bytesLeft() {
        return query.maxBytes() - bytes;
    }

    long untilMillis() {
        return nowMillis + query.invisibleMillis();
    }

    void add(boolean retry, int queueId, List<Popped.Message> taken) {
        if (!taken.isEmpty()) {
            parts.add(new Popped.Part(retry, queueId, taken));
            messages += taken.size();
            bytes += taken.stream().mapToInt(message -> message.record().size()).sum();
        }
    }

    void addRest(long count) {
        rest += Math.max(0, count);
    }

    void blockedUntil(long timeMillis) {
        blockedUntilMillis = blockedUntilMillis == 0 ? timeMillis : Math.min(blockedUntilMillis, timeMillis);
    }

    void await(CompletableFuture<Void> write) {
        writes.add(write);
    }

    CompletableFuture<Popped> finish() {
        Popped popped = new Popped(nowMillis, parts, rest, blockedUntilMillis);
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> popped);
    }
}
