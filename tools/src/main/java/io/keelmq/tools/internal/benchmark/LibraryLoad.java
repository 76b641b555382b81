package io.keelmq.tools.internal.benchmark;

import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@code produce} and {@code consume} workloads through a client library, as an application would. This
 * object's lock guards the counts that the library's threads update.
 */
final class LibraryLoad {
    private static final int TIMED_ONE_IN = 16;
    private static final long WAKE_MILLIS = 50;
    private static final int FILL_WINDOW = 1024;

    private final ClientLibrary library;
    private final WorkloadPlan plan;
    private final String topic;
    private final ProgressLine progress;
    private final StopSignal stop;
    private final ErrorCounter errors;
    private final Recorder recorder = new Recorder();
    private final LongAdder done = new LongAdder();
    private final LongAdder bytes = new LongAdder();

    LibraryLoad(
            ClientLibrary library,
            WorkloadPlan plan,
            String topic,
            ProgressLine progress,
            StopSignal stop,
            ErrorCounter errors) {
        this.library = library;
        this.plan = plan;
        this.topic = topic;
        this.progress = progress;
        this.stop = stop;
        this.errors = errors;
    }

    /** Returns the number of acknowledged sends or handled messages. */
    long done() {
        return done.sum();
    }

    Measurement produce() throws IOException {
        int window = plan.pattern().inFlight();
        Semaphore room = new Semaphore(window);
        byte[] body = randomBody();
        try (ClientLibrary.AsyncProducer sends = library.producer(topic)) {
            long sent = plan.warmUp().isZero() ? 0 : send(sends, body, room, 0, plan.maxMessages() / 3, plan.warmUp());
            synchronized (this) {
                recorder.reset();
            }
            long before = done();
            long startNanos = System.nanoTime();
            send(sends, body, room, sent, plan.maxMessages(), plan.duration());
            acquire(room, window);
            return measurement(done() - before, (done() - before) * body.length, System.nanoTime() - startNanos);
        }
    }

    /** Stores the messages that {@link #consume} reads. */
    void fill() throws IOException {
        Semaphore room = new Semaphore(FILL_WINDOW);
        try (ClientLibrary.AsyncProducer sends = library.producer(topic)) {
            send(sends, randomBody(), room, 0, plan.maxMessages(), LoadDriver.NO_TIME_LIMIT);
            acquire(room, FILL_WINDOW);
        }
        if (errors.count() > 0) {
            throw new ToolException(
                    "the messages to consume were not stored: " + errors.first().orElseThrow());
        }
    }

    private byte[] randomBody() {
        byte[] body = new byte[plan.pattern().bodyBytes()];
        ThreadLocalRandom.current().nextBytes(body);
        return body;
    }

    /** Returns the number of the next message. */
    private long send(ClientLibrary.AsyncProducer sends, byte[] body, Semaphore room, long from, long to, Duration time)
            throws IOException {
        long startNanos = System.nanoTime();
        long number = from;
        for (; number < to && !stop.isRaised(); number++) {
            acquire(room, 1);
            boolean timed = number % TIMED_ONE_IN == 0;
            long nowNanos = timed ? System.nanoTime() : 0;
            if (timed) {
                progress.update(() -> plan.workload() + ": " + Units.count(done(), "message"));
                if (nowNanos - startNanos >= time.toNanos()) {
                    room.release();
                    break;
                }
            }
            sends.sendAsync(body, "paid", "k" + number, failure -> {
                onCompleted(failure, timed ? System.nanoTime() - nowNanos : -1);
                room.release();
            });
        }
        return number;
    }

    private void onCompleted(@Nullable Throwable failure, long nanos) {
        if (failure == null) {
            done.increment();
        }
        if (failure != null || nanos >= 0) {
            synchronized (this) {
                if (failure == null) {
                    recorder.recordLatency(nanos);
                } else {
                    errors.add(1, String.valueOf(failure.getMessage()));
                }
            }
        }
    }

    private static void acquire(Semaphore room, int permits) throws IOException {
        try {
            if (!room.tryAcquire(permits, LoadDriver.STALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                throw new IOException("no send has ended for " + LoadDriver.STALL_TIMEOUT.toSeconds() + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /**
     * Reads the topic repeatedly, each time with a new group. Each round is timed from its first message to its last,
     * which excludes starting and stopping the consumer.
     */
    Measurement consume(long messages, List<String> groups) throws IOException {
        for (long nanos = 0; nanos < plan.warmUp().toNanos() && !stop.isRaised(); ) {
            nanos += round(messages, groups);
        }
        long before = done();
        long nanos = 0;
        bytes.reset();
        do {
            nanos += round(messages, groups);
        } while (!plan.once() && nanos < plan.duration().toNanos() && !stop.isRaised());
        return measurement(done() - before, bytes.sum(), nanos);
    }

    private long round(long messages, List<String> groups) throws IOException {
        String group = "keelmq-bench-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        groups.add(group);
        AtomicLong seen = new AtomicLong();
        AtomicLong firstNanos = new AtomicLong();
        CompletableFuture<Long> lastNanos = new CompletableFuture<>();
        Closeable consumer = library.consume(group, topic, bodyBytes -> {
            bytes.add(bodyBytes);
            long count = seen.incrementAndGet();
            if (count == 1) {
                firstNanos.set(System.nanoTime());
            }
            if (count == messages) {
                lastNanos.complete(System.nanoTime());
            }
        });
        try (consumer) {
            long lastProgressNanos = System.nanoTime();
            for (long before = 0; !lastNanos.isDone() && !stop.isRaised(); ) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WAKE_MILLIS));
                lastProgressNanos = seen.get() > before ? System.nanoTime() : lastProgressNanos;
                before = seen.get();
                if (System.nanoTime() - lastProgressNanos > LoadDriver.STALL_TIMEOUT.toNanos()) {
                    throw new IOException("the consumer has stopped at " + before + " of " + messages + " messages");
                }
                progress.update(() -> plan.workload() + ": " + Units.count(done() + seen.get(), "message"));
            }
            lastNanos.complete(System.nanoTime());
        }
        if (seen.get() > messages) {
            errors.add(seen.get() - messages, "messages were delivered twice");
        }
        done.add(Math.min(seen.get(), messages));
        return seen.get() == 0 ? 0 : lastNanos.join() - firstNanos.get();
    }

    private synchronized Measurement measurement(long messages, long bodyBytes, long nanos) {
        recorder.count(messages, bodyBytes);
        return new Measurement(recorder, nanos / 1e9, Double.NaN);
    }
}
