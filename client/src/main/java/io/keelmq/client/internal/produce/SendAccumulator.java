package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Buffers a producer's messages within a memory limit, passes them from any thread to the network thread, and completes
 * their sends.
 */
public final class SendAccumulator {
    private static final Logger LOG = LoggerFactory.getLogger(SendAccumulator.class);
    private static final int MESSAGES_PER_TURN = 1024;
    private static final long WARNING_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Tracks a flush, which waits for all messages submitted before it. */
    private static final class Flush {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        final boolean fromCallback;
        long belowSequence;
        long incomplete;

        Flush(boolean fromCallback) {
            this.fromCallback = fromCallback;
        }
    }

    private final NameServiceClient nameService;
    private final BrokerClient brokers;
    private final NetworkThread thread;
    private final CallbackExecutor callbacks;
    private final String group;
    private final int bufferBytes;
    private final Semaphore bufferPermits;
    private final Queue<PendingSend> submitted = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainScheduled = new AtomicBoolean();
    private volatile boolean closed;

    // Network thread only.
    private final Map<String, TopicSender> topics = new HashMap<>();
    private final List<Flush> flushes = new ArrayList<>();
    private long nextSequence;
    private long incomplete;
    private boolean ended;
    private long warnedAtNanos = System.nanoTime() - WARNING_GAP_NANOS;

    /** The flush that closes the producer. Guarded by this, so that no other flush is submitted after it. */
    private @Nullable Flush lastFlush;

    public SendAccumulator(
            NameServiceClient nameService,
            BrokerClient brokers,
            NetworkThread thread,
            CallbackExecutor callbacks,
            String group,
            int bufferBytes) {
        this.nameService = nameService;
        this.brokers = brokers;
        this.callbacks = callbacks;
        this.group = group;
        this.bufferBytes = bufferBytes;
        this.thread = thread;
        bufferPermits = new Semaphore(bufferBytes, true);
    }

    public void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the producer is closed");
        }
    }

    /**
     * Blocks while the buffer is full. Failures go to the message's listener, except that a one-way send throws if the
     * buffer stays full.
     */
    public void submit(PendingSend message) throws SendFailure {
        requireOpen();
        if (!reserve(message)) {
            if (message.mode == PendingSend.Mode.ONE_WAY) {
                throw Objects.requireNonNull(message.failure);
            }
            message.complete();
            return;
        }
        submitted.add(message);
        if (closed && submitted.remove(message)) {
            bufferPermits.release(message.reservedBytes);
            requireOpen();
        }
        drainSoon();
    }

    private boolean reserve(PendingSend message) {
        if (callbacks.isCurrentThread()) {
            return true; // the callback thread frees the buffer, so it must not wait for it
        }
        int bytes = Math.min(message.heapBytes(), bufferBytes);
        try {
            if (bufferPermits.tryAcquire(bytes, message.deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                message.reservedBytes = bytes;
                return true;
            }
            message.fail(
                    "the producer's buffer of " + bufferBytes + " bytes stayed full for the send timeout", true, null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            message.fail("interrupted while waiting for space in the producer's buffer", true, null);
        }
        return false;
    }

    private void drainSoon() {
        if (!drainScheduled.get() && drainScheduled.compareAndSet(false, true)) {
            thread.execute(() -> {
                drainScheduled.set(false);
                drain(MESSAGES_PER_TURN);
                if (!ended && !submitted.isEmpty()) {
                    drainSoon();
                }
            });
        }
    }

    private void drain(int maxMessages) {
        Set<TopicSender> touched = new HashSet<>();
        PendingSend message;
        for (int i = 0; i < maxMessages && !ended && (message = submitted.poll()) != null; i++) {
            message.sequence = nextSequence++;
            incomplete++;
            TopicSender topic = topics.computeIfAbsent(
                    message.topic, name -> new TopicSender(name, nameService, brokers, thread, group, this::complete));
            topic.add(message);
            touched.add(topic);
        }
        touched.forEach(TopicSender::sendReady);
    }

    /** Also fails the later messages with the same ordering key that the network thread has not taken yet. */
    private List<PendingSend> withBlockedSuccessors(List<PendingSend> completed) {
        FailedOrderingKeys keys = new FailedOrderingKeys(completed);
        if (keys.isEmpty()) {
            return completed;
        }
        List<PendingSend> all = new ArrayList<>(completed);
        for (PendingSend message : submitted.stream().filter(keys::blocks).toList()) {
            if (submitted.remove(message)) {
                incomplete++;
                all.add(keys.fail(message));
            }
        }
        return all;
    }

    private void complete(List<PendingSend> completed) {
        if (completed.isEmpty()) {
            return;
        }
        List<PendingSend> messages = withBlockedSuccessors(completed);
        incomplete -= messages.size();
        List<PendingSend> later = new ArrayList<>();
        for (PendingSend message : messages) {
            if (message.mode == PendingSend.Mode.ASYNC) {
                later.add(message);
            } else {
                message.complete();
                bufferPermits.release(message.reservedBytes);
            }
            for (Flush flush : flushes) {
                flush.incomplete -= message.sequence < flush.belowSequence ? 1 : 0;
            }
        }
        if (!later.isEmpty()) {
            callbacks.execute(() -> {
                later.forEach(PendingSend::complete);
                bufferPermits.release(later.stream()
                        .mapToInt(message -> message.reservedBytes)
                        .sum());
            });
        }
        warnOfFailure(messages.get(0));
        endFlushes();
    }

    /** Logs the failure, because the application may ignore the future. */
    private void warnOfFailure(PendingSend message) {
        if (message.failure != null
                && message.mode != PendingSend.Mode.BLOCKING
                && System.nanoTime() - warnedAtNanos >= WARNING_GAP_NANOS) {
            warnedAtNanos = System.nanoTime();
            LOG.warn("Sends to {} are failing: {}", message.topic, message.failure.getMessage());
        }
    }

    private void endFlushes() {
        while (!flushes.isEmpty() && flushes.get(0).incomplete == 0) {
            Flush flush = flushes.remove(0);
            if (flush.fromCallback) {
                flush.done.complete(null);
            } else {
                callbacks.execute(() -> flush.done.complete(null));
            }
        }
    }

    /** Returns a future for all earlier sends. With {@code last}, later sends are rejected. */
    public synchronized CompletableFuture<Void> flush(boolean last) {
        if (lastFlush != null) {
            return callbacks.isCurrentThread() ? CompletableFuture.completedFuture(null) : lastFlush.done;
        }
        Flush flush = new Flush(callbacks.isCurrentThread());
        if (last) {
            closed = true;
            lastFlush = flush;
        }
        thread.execute(() -> {
            drain(Integer.MAX_VALUE);
            ended = last;
            flush.belowSequence = nextSequence;
            flush.incomplete = incomplete;
            flushes.add(flush);
            endFlushes();
        });
        return flush.done;
    }
}
