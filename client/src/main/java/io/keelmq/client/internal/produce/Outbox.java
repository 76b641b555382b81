package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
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

/** Takes messages from any thread to the network thread, within bounded memory, and brings their outcomes back. */
public final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final int MESSAGES_PER_TURN = 1024;
    private static final long WARNING_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Waits for the messages that came before it. */
    private static final class Flush {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        final boolean fromCallback;
        long belowSequence;
        long unsettled;

        Flush(boolean fromCallback) {
            this.fromCallback = fromCallback;
        }
    }

    private final NameService nameService;
    private final Brokers brokers;
    private final NetworkThread thread;
    private final Callbacks callbacks;
    private final String group;
    private final int bufferBytes;
    private final Semaphore room;
    private final Queue<Pending> submitted = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainIsSet = new AtomicBoolean();
    private volatile boolean closed;

    // Network thread only.
    private final Map<String, TopicOutbox> topics = new HashMap<>();
    private final List<Flush> flushes = new ArrayList<>();
    private long nextSequence;
    private long unsettled;
    private boolean ended;
    private long warnedAtNanos = System.nanoTime() - WARNING_GAP_NANOS;

    /** Guarded by this, so that the network thread ends only when no flush is still to reach it. */
    private @Nullable Flush lastFlush;

    public Outbox(
            NameService nameService,
            Brokers brokers,
            NetworkThread thread,
            Callbacks callbacks,
            String group,
            int bufferBytes) {
        this.nameService = nameService;
        this.brokers = brokers;
        this.callbacks = callbacks;
        this.group = group;
        this.bufferBytes = bufferBytes;
        this.thread = thread;
        room = new Semaphore(bufferBytes, true);
    }

    public void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the producer is closed");
        }
    }

    /** Blocks while the buffer is full. Every failure but a closed producer ends in the message's future. */
    public void submit(Pending message) throws SendFailure {
        requireOpen();
        if (!reserve(message)) {
            if (message.mode == Pending.Mode.ONE_WAY) {
                throw Objects.requireNonNull(message.failure);
            }
            message.complete();
            return;
        }
        submitted.add(message);
        if (closed && submitted.remove(message)) {
            room.release(message.reservedBytes);
            requireOpen();
        }
        drainSoon();
    }

    private boolean reserve(Pending message) {
        if (callbacks.isCurrentThread()) {
            return true; // it is the one that makes room
        }
        int bytes = Math.min(message.heapBytes(), bufferBytes);
        try {
            if (room.tryAcquire(bytes, message.deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                message.reservedBytes = bytes;
                return true;
            }
            message.fail(
                    "the producer's buffer of " + bufferBytes + " bytes stayed full for the send timeout", true, null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            message.fail("interrupted while waiting for room in the producer's buffer", true, null);
        }
        return false;
    }

    private void drainSoon() {
        if (!drainIsSet.get() && drainIsSet.compareAndSet(false, true)) {
            thread.execute(() -> {
                drainIsSet.set(false);
                drain(MESSAGES_PER_TURN);
                if (!ended && !submitted.isEmpty()) {
                    drainSoon();
                }
            });
        }
    }

    private void drain(int maxMessages) {
        Set<TopicOutbox> touched = new HashSet<>();
        Pending message;
        for (int i = 0; i < maxMessages && !ended && (message = submitted.poll()) != null; i++) {
            message.sequence = nextSequence++;
            unsettled++;
            TopicOutbox topic = topics.computeIfAbsent(
                    message.topic, name -> new TopicOutbox(name, nameService, brokers, thread, group, this::settle));
            topic.add(message);
            touched.add(topic);
        }
        touched.forEach(TopicOutbox::pump);
    }

    /** Adds the failed followers that the network thread has not taken yet. */
    private List<Pending> withFollowers(List<Pending> settled) {
        FailedKeys keys = new FailedKeys(settled);
        if (keys.isEmpty()) {
            return settled;
        }
        List<Pending> all = new ArrayList<>(settled);
        for (Pending message : submitted.stream().filter(keys::blocks).toList()) {
            if (submitted.remove(message)) {
                unsettled++;
                all.add(keys.fail(message));
            }
        }
        return all;
    }

    private void settle(List<Pending> settled) {
        if (settled.isEmpty()) {
            return;
        }
        List<Pending> messages = withFollowers(settled);
        unsettled -= messages.size();
        List<Pending> later = new ArrayList<>();
        for (Pending message : messages) {
            if (message.mode == Pending.Mode.ASYNC) {
                later.add(message);
            } else {
                message.complete();
                room.release(message.reservedBytes);
            }
            for (Flush flush : flushes) {
                flush.unsettled -= message.sequence < flush.belowSequence ? 1 : 0;
            }
        }
        if (!later.isEmpty()) {
            callbacks.execute(() -> {
                later.forEach(Pending::complete);
                room.release(later.stream()
                        .mapToInt(message -> message.reservedBytes)
                        .sum());
            });
        }
        warnOfFailure(messages.get(0));
        endFlushes();
    }

    /** Nobody may be looking at the future. */
    private void warnOfFailure(Pending message) {
        if (message.failure != null
                && message.mode != Pending.Mode.BLOCKING
                && System.nanoTime() - warnedAtNanos >= WARNING_GAP_NANOS) {
            warnedAtNanos = System.nanoTime();
            LOG.warn("Sends to {} fail: {}", message.topic, message.failure.getMessage());
        }
    }

    private void endFlushes() {
        while (!flushes.isEmpty() && flushes.get(0).unsettled == 0) {
            Flush flush = flushes.remove(0);
            if (flush.fromCallback) {
                flush.done.complete(null);
            } else {
                callbacks.execute(() -> flush.done.complete(null));
            }
        }
    }

    /** With {@code last}, it takes no more messages. */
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
            flush.unsettled = unsettled;
            flushes.add(flush);
            endFlushes();
        });
        return flush.done;
    }
}
