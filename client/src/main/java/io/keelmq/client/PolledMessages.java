package io.keelmq.client;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the result of a poll with automatic commits, and tracks how far the application has iterated over it. Nothing
 * else tells the consumer whether the next poll, or close, follows an exception. Only the latest pass over the list
 * counts. Unmodifiable and thread-safe.
 */
final class PolledMessages extends AbstractList<ReceivedMessage> implements RandomAccess {
    private static final int NO_LOOP = -1;

    /** Enough stack frames to reach the application's code through a wrapper of the list. */
    private static final int CALLER_FRAMES = 5;

    private final List<DefaultReceivedMessage> messages;

    /** The call sites that asked for the size before a loop began. One of them may be that loop's condition. */
    private final Set<CallSite> sizeCallers = new HashSet<>();

    /** The call sites known to be loop conditions, from this poll or an earlier one. */
    private final Set<CallSite> loopConditions;

    /** For each message that the loop has passed: its read count at that time, or null if the loop did not read it. */
    private final List<@Nullable Integer> readsWhenPassed = new ArrayList<>();

    /** The index of the message that the latest loop is at; the size once that loop has ended. */
    private int position = NO_LOOP;

    private boolean byIndex;
    private int readsAtArrival;

    /** Identifies a call site by the bytecode index in each of the innermost stack frames. */
    record CallSite(List<Integer> indexes) {
        static CallSite current() {
            return new CallSite(StackWalker.getInstance()
                    .walk(frames -> frames.limit(CALLER_FRAMES)
                            .map(StackWalker.StackFrame::getByteCodeIndex)
                            .toList()));
        }
    }

    PolledMessages(List<DefaultReceivedMessage> messages, Set<CallSite> loopConditions) {
        this.messages = messages;
        this.loopConditions = loopConditions;
    }

    /** Returns how many messages count as finished at the next poll: all, unless the application left a loop early. */
    synchronized int finishedAtNextPoll() {
        // The end of a loop is invisible if it does not call size() in each iteration, and get(0) often just takes a
        // single message.
        boolean showsNoEnd = byIndex && Collections.disjoint(sizeCallers, loopConditions);
        return position == NO_LOOP || (showsNoEnd && position == messages.size() - 1) ? messages.size() : position;
    }

    /**
     * Returns how many messages count as finished at close: those that a loop has read and passed. A message that was
     * not read in its iteration, or was read again later, was only copied or inspected, and may still be unprocessed.
     */
    synchronized int finishedAtClose() {
        int finished = 0;
        while (finished < readsWhenPassed.size()
                && Objects.equals(
                        readsWhenPassed.get(finished),
                        messages.get(finished).stored().reads())) {
            finished++;
        }
        return finished;
    }

    private synchronized void forgetLoop() {
        position = NO_LOOP;
        byIndex = false;
        readsWhenPassed.clear();
    }

    /** Records that a loop has reached this index. An index equal to the size means that the loop has ended. */
    private synchronized void arriveAt(int index) {
        if (index == 0) {
            forgetLoop();
        } else if (index == position + 1) {
            int reads = messages.get(position).stored().reads();
            readsWhenPassed.add(reads == readsAtArrival ? null : reads);
        } else {
            return; // a newer loop has replaced this one
        }
        position = index;
        readsAtArrival = index < messages.size() ? messages.get(index).stored().reads() : 0;
    }

    /** A loop by index has ended when it evaluates its condition again after the last message. */
    @Override
    public synchronized int size() {
        boolean atLast = position == messages.size() - 1;
        if (position == NO_LOOP || (byIndex && (position == 0 || atLast))) {
            CallSite caller = CallSite.current();
            if (position == NO_LOOP) {
                sizeCallers.add(caller);
            } else if (sizeCallers.contains(caller)) {
                loopConditions.add(caller);
                if (atLast) {
                    arriveAt(messages.size());
                }
            }
        }
        return messages.size();
    }

    @Override
    public boolean isEmpty() {
        return messages.isEmpty();
    }

    @Override
    public synchronized ReceivedMessage get(int index) {
        DefaultReceivedMessage message = messages.get(index);
        if (position == NO_LOOP ? index == 0 : byIndex && index == position + 1) {
            arriveAt(index);
            byIndex = true;
        } else if (byIndex && index != position) {
            forgetLoop();
        }
        return message;
    }

    @Override
    public Iterator<ReceivedMessage> iterator() {
        return new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                if (next == messages.size()) {
                    arriveAt(next);
                }
                return next < messages.size();
            }

            @Override
            public ReceivedMessage next() {
                if (next == messages.size()) {
                    throw new NoSuchElementException();
                }
                arriveAt(next);
                return messages.get(next++);
            }
        };
    }

    /**
     * A stream counts as a loop only if it ends in {@code forEach}. Any other stream may collect messages for later
     * processing.
     */
    @Override
    public Stream<ReceivedMessage> stream() {
        return ForEachDetector.stream(
                () -> Spliterators.spliterator(iterator(), messages.size(), Spliterator.ORDERED),
                this::spliterator,
                () -> arriveAt(0));
    }

    @Override
    public Stream<ReceivedMessage> parallelStream() {
        return stream().parallel();
    }

    /** Returns the messages for any use other than a loop. The application's progress is unknown from then on. */
    private List<ReceivedMessage> untracked() {
        forgetLoop();
        return Collections.unmodifiableList(messages);
    }

    @Override
    public Spliterator<ReceivedMessage> spliterator() {
        return untracked().spliterator();
    }

    @Override
    public ListIterator<ReceivedMessage> listIterator(int index) {
        return untracked().listIterator(index);
    }

    @Override
    public List<ReceivedMessage> subList(int from, int to) {
        return untracked().subList(from, to);
    }

    @Override
    public Object[] toArray() {
        return untracked().toArray();
    }

    @Override
    public <T> T[] toArray(T[] array) {
        return untracked().toArray(array);
    }

    // The inherited implementations would iterate, and be mistaken for the application's loop.

    @Override
    public boolean contains(@Nullable Object message) {
        return messages.contains(message);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return messages.equals(other);
    }

    @Override
    public int hashCode() {
        return messages.hashCode();
    }

    @Override
    public String toString() {
        return messages.toString();
    }
}
