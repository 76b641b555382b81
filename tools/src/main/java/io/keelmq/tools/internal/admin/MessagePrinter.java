package io.keelmq.tools.internal.admin;

import io.keelmq.client.ReceivedMessage;
import io.keelmq.tools.internal.StopSignal;
import java.io.PrintStream;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Prints messages up to a limit, and commits a group's offsets only after the printed messages are flushed to the
 * output.
 */
final class MessagePrinter {
    private static final long COMMIT_EVERY_NANOS = Duration.ofSeconds(1).toNanos();

    private final PrintStream out;
    private final Function<ReceivedMessage, String> format;
    private final Predicate<ReceivedMessage> wanted;
    private final long count;
    private final TopicCursors cursors;
    private final StopSignal stop;
    private long printed;
    private long skipped;
    private long committedAtNanos = System.nanoTime();
    private boolean outputFailed;

    MessagePrinter(
            PrintStream out,
            Function<ReceivedMessage, String> format,
            Predicate<ReceivedMessage> wanted,
            long count,
            TopicCursors cursors,
            StopSignal stop) {
        this.out = out;
        this.format = format;
        this.wanted = wanted;
        this.count = count;
        this.cursors = cursors;
        this.stop = stop;
    }

    boolean wantsMore() {
        return printed < count && !outputFailed && !stop.isRaised();
    }

    long printed() {
        return printed;
    }

    /** Returns how many messages were filtered out. */
    long skipped() {
        return skipped;
    }

    void print(QueueCursor cursor, ReceivedMessage message) {
        if (wanted.test(message)) {
            out.println(format.apply(message));
            printed++;
        } else {
            skipped++;
        }
        cursor.next = message.offset() + 1;
    }

    /** Flushes the output, and commits once a second. Call it before waiting. */
    void flush() {
        outputFailed = out.checkError();
        if (System.nanoTime() - committedAtNanos >= COMMIT_EVERY_NANOS) {
            commit();
        }
    }

    void commit() {
        committedAtNanos = System.nanoTime();
        if (!out.checkError()) {
            cursors.commit();
        }
    }
}
