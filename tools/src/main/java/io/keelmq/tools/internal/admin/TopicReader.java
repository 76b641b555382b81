package io.keelmq.tools.internal.admin;

import io.keelmq.client.FetchResult;
import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.ReceivedMessage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic for {@code consume} and {@code export}: first the stored messages of all queues, merged by store time,
 * and then optionally new ones as they arrive.
 */
final class TopicReader {
    private static final int MAX_PULL_MESSAGES = 32;
    private static final int MAX_PULLS_IN_FLIGHT = 256;
    /** The merge holds a pull from every queue, so with many queues each pull is smaller. */
    private static final int MERGE_MESSAGES = 1024;

    private static final Duration HOLD = Duration.ofSeconds(15);
    private static final long WAKE_MILLIS = 100;
    private static final long RETRY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long DISCOVER_NANOS = Duration.ofSeconds(10).toNanos();

    /** Holds the unprinted messages of one pull. It is never empty while it is in the merge. */
    private record Page(QueueCursor cursor, Deque<ReceivedMessage> messages, long nextOffset) {}

    private record Poll(QueueCursor cursor, CompletableFuture<FetchResult> outcome) {}

    private final QueueClient queues;
    private final @Nullable String group;
    private final String tags;
    private final TopicCursors cursors;
    private final MessagePrinter printer;
    private final Consumer<String> notes;
    private final PriorityQueue<Page> merge = new PriorityQueue<>(Comparator.comparing(
            (Page page) -> page.messages().element(),
            Comparator.comparing(ReceivedMessage::storeTime).thenComparingLong(ReceivedMessage::commitLogOffset)));
    /** Filled by the SDK's callback thread. */
    private final BlockingQueue<Poll> completedPolls = new LinkedBlockingQueue<>();

    private final List<QueueCursor> toRetry = new ArrayList<>();
    private long discoveredAtNanos = System.nanoTime();
    private boolean brokerIsDown;

    TopicReader(
            QueueClient queues,
            @Nullable String group,
            String tags,
            TopicCursors cursors,
            MessagePrinter printer,
            Consumer<String> notes) {
        this.queues = queues;
        this.group = group;
        this.tags = tags;
        this.cursors = cursors;
        this.printer = printer;
        this.notes = notes;
    }

    /** Reads and prints, and commits the printed messages even after a failure. */
    void read(boolean follow) throws IOException {
        Closeable commit = printer::commit;
        try (commit) {
            catchUp();
            if (follow && printer.wantsMore()) {
                follow();
            }
        }
    }

    private void catchUp() {
        List<QueueCursor> all = cursors.all();
        int pageSize = Math.max(1, Math.min(MAX_PULL_MESSAGES, MERGE_MESSAGES / Math.max(1, all.size())));
        // Even a queue at its end is pulled: the broker then corrects a stale offset, and creates a new group.
        for (int from = 0; from < all.size(); from += MAX_PULLS_IN_FLIGHT) {
            List<Poll> polls = all.subList(from, Math.min(all.size(), from + MAX_PULLS_IN_FLIGHT)).stream()
                    .map(cursor -> new Poll(cursor, pull(cursor, pageSize, Duration.ZERO)))
                    .toList();
            polls.forEach(poll -> addToMerge(poll.cursor(), Futures.await(poll.outcome()), pageSize));
        }
        while (!merge.isEmpty() && printer.wantsMore()) {
            Page page = merge.remove();
            QueueCursor cursor = page.cursor();
            ReceivedMessage message = page.messages().remove();
            if (message.offset() >= cursor.end) {
                continue; // stored after the requested end
            }
            printer.print(cursor, message);
            if (!page.messages().isEmpty()) {
                merge.add(page);
                continue;
            }
            cursor.next = page.nextOffset();
            printer.flush();
            if (cursor.next < cursor.end && printer.wantsMore()) {
                addToMerge(cursor, Futures.await(pull(cursor, pageSize, Duration.ZERO)), pageSize);
            }
        }
    }

    /** Adds the queue's next messages to the merge, and keeps pulling while all are filtered out. */
    private void addToMerge(QueueCursor cursor, FetchResult first, int pageSize) {
        FetchResult pulled = first;
        while (pulled.messages().isEmpty()) {
            boolean advanced = pulled.nextOffset() != cursor.next;
            advance(cursor, pulled);
            if (!advanced || cursor.next >= cursor.end || !printer.wantsMore()) {
                return;
            }
            pulled = Futures.await(pull(cursor, pageSize, Duration.ZERO));
        }
        merge.add(new Page(cursor, new ArrayDeque<>(pulled.messages()), pulled.nextOffset()));
    }

    private void follow() throws IOException {
        cursors.all().forEach(this::poll);
        long retriedAtNanos = System.nanoTime();
        while (printer.wantsMore()) {
            try {
                Poll poll = nextCompletedPoll();
                if (poll != null) {
                    print(poll);
                }
                printer.flush();
                if (System.nanoTime() - retriedAtNanos >= RETRY_NANOS) {
                    retriedAtNanos = System.nanoTime();
                    retryAndDiscover();
                }
            } catch (KeelException e) {
                if (!e.isTemporary()) {
                    throw e;
                }
                if (!brokerIsDown) {
                    notes.accept("warning: " + e.getMessage() + "; trying again every second");
                }
                brokerIsDown = true;
            }
        }
    }

    private @Nullable Poll nextCompletedPoll() throws InterruptedIOException {
        try {
            return completedPolls.poll(WAKE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for messages");
        }
    }

    private void print(Poll poll) {
        FetchResult pulled;
        try {
            pulled = Futures.await(poll.outcome());
        } catch (KeelException e) {
            toRetry.add(poll.cursor());
            throw e;
        }
        brokerIsDown = false;
        for (ReceivedMessage message : pulled.messages()) {
            if (!printer.wantsMore()) {
                return;
            }
            printer.print(poll.cursor(), message);
        }
        advance(poll.cursor(), pulled);
        poll(poll.cursor());
    }

    private void retryAndDiscover() {
        toRetry.forEach(this::poll);
        toRetry.clear();
        if (cursors.isEmpty() || System.nanoTime() - discoveredAtNanos >= DISCOVER_NANOS) {
            discoveredAtNanos = System.nanoTime();
            cursors.discover().forEach(this::poll);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the outcome is passed on through completedPolls
    private void poll(QueueCursor cursor) {
        CompletableFuture<FetchResult> outcome = pull(cursor, MAX_PULL_MESSAGES, HOLD);
        outcome.whenComplete((pulled, failure) -> completedPolls.add(new Poll(cursor, outcome)));
    }

    private CompletableFuture<FetchResult> pull(QueueCursor cursor, int maxMessages, Duration hold) {
        return queues.fetch(group, cursor.queue, cursor.next, maxMessages, tags, hold);
    }

    private void advance(QueueCursor cursor, FetchResult pulled) {
        if (pulled.offsetMoved()) {
            notes.accept("warning: offset " + cursor.next + " of " + MessageFormat.describe(cursor.queue)
                    + " has expired, was purged or was reset; going on from " + pulled.nextOffset());
        }
        cursor.next = pulled.nextOffset();
    }
}
