package io.keelmq.tools.internal.admin;

import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.client.RawMessage;
import io.keelmq.client.SendException;
import io.keelmq.client.SendResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends numbered messages in order with several in flight, and stops at the first failure.
 *
 * <p>With one send in flight, each message would wait for its own fsync. So sends to a queue are pipelined once its
 * broker has reported a message as flushed. Only KeelMQ reports that, and it stores a connection's sends in order. A
 * message that is larger than any accepted so far may be rejected, so nothing follows it until its response has
 * arrived.
 */
final class SendPipeline {
    private static final int MAX_IN_FLIGHT = 256;
    private static final int MAX_BYTES_IN_FLIGHT = 4 << 20;

    private record Size(int bodyBytes, int propertiesBytes) {
        Size max(Size other) {
            return new Size(Math.max(bodyBytes, other.bodyBytes), Math.max(propertiesBytes, other.propertiesBytes));
        }

        int bytes() {
            return bodyBytes + propertiesBytes;
        }
    }

    private record InFlight(long number, QueueId queue, Size size, CompletableFuture<SendResult> outcome) {}

    private final QueueClient sender;
    private final String noun;
    private final BiConsumer<Long, SendResult> onStored;
    private final Deque<InFlight> inFlight = new ArrayDeque<>();
    private final Map<QueueId, InFlight> newestInFlight = new HashMap<>();
    private final Map<QueueId, Size> largestFlushed = new HashMap<>();
    private final List<Long> storedAfterFailure = new ArrayList<>();
    private long bytesInFlight;
    private long storedBeforeFailure;
    private long failedNumber;
    private long lastUncertain;
    private @Nullable String failure;

    /** {@code noun} names what is numbered, such as "line". {@code onStored} runs on the caller's thread. */
    SendPipeline(QueueClient sender, String noun, BiConsumer<Long, SendResult> onStored) {
        this.sender = sender;
        this.noun = noun;
        this.onStored = onStored;
    }

    /** Blocks while too much is in flight. Sends nothing after a failure. */
    void send(long number, QueueId queue, RawMessage message) {
        while (!inFlight.isEmpty() && (inFlight.element().outcome().isDone() || mustWait(queue))) {
            awaitOldest();
        }
        if (failure == null) {
            Size size = new Size(message.bodyBytes(), message.propertiesBytes());
            InFlight sending = new InFlight(number, queue, size, sender.send(queue, message));
            inFlight.add(sending);
            newestInFlight.put(queue, sending);
            bytesInFlight += size.bytes();
        }
    }

    private boolean mustWait(QueueId queue) {
        InFlight previous = newestInFlight.get(queue);
        Size accepted = largestFlushed.get(queue);
        boolean previousMayBeRefused = previous != null
                && (accepted == null || !accepted.max(previous.size()).equals(accepted));
        return previousMayBeRefused || inFlight.size() >= MAX_IN_FLIGHT || bytesInFlight >= MAX_BYTES_IN_FLIGHT;
    }

    /** Waits for every response. */
    void drain() {
        while (!inFlight.isEmpty()) {
            awaitOldest();
        }
    }

    private void awaitOldest() {
        InFlight oldest = inFlight.remove();
        newestInFlight.remove(oldest.queue(), oldest);
        bytesInFlight -= oldest.size().bytes();
        try {
            SendResult receipt = Futures.await(oldest.outcome());
            if (receipt.isOnDisk()) {
                largestFlushed.merge(oldest.queue(), oldest.size(), Size::max);
            }
            if (failure == null) {
                storedBeforeFailure++;
            } else {
                storedAfterFailure.add(oldest.number());
            }
            onStored.accept(oldest.number(), receipt);
        } catch (KeelException e) {
            boolean uncertain = !(e instanceof SendException cause) || cause.mayBeStored();
            if (failure == null) {
                failedNumber = oldest.number();
                failure = noun + " " + failedNumber + (uncertain ? " may or may not be stored: " : " was not stored: ")
                        + e.getMessage();
            } else if (uncertain) {
                lastUncertain = oldest.number();
            }
        }
    }

    /** Describes the first failure; null while every send has succeeded. */
    @Nullable
    String failure() {
        return lastUncertain == 0
                ? failure
                : failure + "; those after it, up to " + noun + " " + lastUncertain + ", may or may not be stored";
    }

    long failedNumber() {
        return failedNumber;
    }

    long storedBeforeFailure() {
        return storedBeforeFailure;
    }

    /** Returns the numbers of the messages that were in flight after the failed one, and were stored. */
    List<Long> storedAfterFailure() {
        return storedAfterFailure;
    }
}
