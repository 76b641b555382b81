package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how far each {@link Subgroup} of a consumer group has got in one queue, and decides which subgroup gets each
 * message. Thread-safe.
 *
 * <p>Each subgroup reads the whole queue with its own cursor, and the group's stored offset is the lowest cursor. So a
 * message that only one subgroup wants needs no copy. A message that several want goes to the subgroup with the highest
 * rank. The others wait in front of it until it is committed, so that they can take it if that subgroup leaves. Cursors
 * are kept in memory only; if they are lost, messages after the stored offset are delivered again.
 *
 * <p>A subgroup whose members are assigned fixed queues may never read this queue. It gets copies through the group's
 * retry topic.
 */
final class SubgroupCursors {
    /** After this long without progress, a subgroup no longer blocks the others. It is longer than any pull is held. */
    private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(90);

    /** How long the others wait for a subgroup that has nothing in flight and does not pull. */
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long NONE = -1;

    /** Every message from {@code start} up to {@code committed} that its subgroup wants has been consumed. */
    private static final class Cursor {
        long start;
        long committed;
        /** The messages from {@code committed} up to here are in flight. */
        long served;

        long progressNanos;
    }

    private final OffsetKey key;
    private final ConsumerOffsets offsets;
    private final Time time;

    /** A subgroup that has left stays until the others have passed its cursor, so that they do not repeat its work. */
    private final Map<Subgroup, Cursor> cursors = new HashMap<>(2);

    /** The group's offset as it was last stored or seen here. */
    private long stored = NONE;

    /** In a group that consumes in order, the subgroup that the others last had to wait for. */
    private @Nullable Subgroup lastAwaited;

    /** Since when messages have waited for a subgroup that has no cursor; null if none do. */
    private @Nullable Long absentSinceNanos;

    /** A reset's fence ends when one member has seen it. These subgroups must still be redirected to its offset. */
    private final Set<Subgroup> toBeReset = new HashSet<>(0);

    private @Nullable ResetFence lastReset;

    SubgroupCursors(OffsetKey key, ConsumerOffsets offsets, Time time) {
        this.key = key;
        this.offsets = offsets;
        this.time = time;
    }

    /** Drops the cursors if something else has moved the group's offset, as a reset does. */
    private void refresh() {
        long current =
                offsets.committed(key.group(), key.topic(), key.queueId()).orElse(NONE);
        if (current != stored) {
            stored = current;
            cursors.clear();
            absentSinceNanos = null;
        }
    }

    private Cursor cursorOf(Subgroup subgroup, long offset) {
        return cursors.computeIfAbsent(subgroup, absent -> {
            absentSinceNanos = null;
            Cursor cursor = new Cursor();
            cursor.start = offset;
            cursor.committed = stored == NONE ? offset : Math.min(offset, stored);
            cursor.served = offset;
            cursor.progressNanos = time.monotonicNanos();
            return cursor;
        });
    }

    /** The subgroup has been told to begin here, so the others must not move the group's offset past it. */
    synchronized void onStart(Subgroup subgroup, long offset) {
        refresh();
        cursorOf(subgroup, offset);
    }

    /** Records that this subgroup is being redirected to the offset of a reset. */
    synchronized void onReset(Subgroup subgroup, List<Subgroup> subscribers) {
        ResetFence hold = offsets.resetFence(key);
        if (hold != null && !hold.equals(lastReset)) {
            lastReset = hold;
            toBeReset.clear();
            toBeReset.addAll(subscribers);
        }
        toBeReset.remove(subgroup);
    }

    /** The offset of a reset that only other subgroups have seen. */
    synchronized OptionalLong missedReset(Subgroup subgroup) {
        return lastReset != null && toBeReset.contains(subgroup)
                ? OptionalLong.of(lastReset.offset())
                : OptionalLong.empty();
    }

    /** Whether other subgroups may be waiting for this one's commit. */
    synchronized boolean owesCommit(Subgroup subgroup) {
        Cursor cursor = cursors.get(subgroup);
        return cursor != null && cursors.size() > 1 && cursor.served > cursor.committed;
    }

    synchronized void onPull(Subgroup subgroup, long offset) {
        refresh();
        if (offset < stored) { // a seek backwards asks for messages again, whoever has consumed them
            cursors.keySet().removeIf(Subgroup::isEmpty);
            cursors.values().forEach(other -> other.start = Math.max(other.start, other.committed));
        }
        Cursor cursor = cursorOf(subgroup, offset);
        cursor.start = Math.min(cursor.start, offset);
        cursor.committed = Math.min(cursor.committed, offset);
        cursor.served = offset;
    }

    synchronized void onRead(Subgroup subgroup, long nextOffset, boolean waiting) {
        Cursor cursor = cursors.get(subgroup);
        if (cursor != null) {
            cursor.served = nextOffset;
            cursor.progressNanos = waiting ? cursor.progressNanos : time.monotonicNanos();
        }
    }

    /** Empty if the group's stored offset applies. */
    synchronized OptionalLong committedBy(Subgroup subgroup) {
        refresh();
        Cursor cursor = cursors.get(subgroup);
        return cursor == null || cursors.size() == 1 ? OptionalLong.empty() : OptionalLong.of(cursor.committed);
    }

    /** Moves the subgroup's cursor, and calls {@code store} with the group's new offset. */
    synchronized <T> T commit(Subgroup subgroup, long asked, LongFunction<T> store) {
        refresh();
        long offset = missedReset(subgroup).orElse(asked);
        Cursor cursor = cursorOf(subgroup, offset);
        if (offset != cursor.committed) {
            cursor.committed = offset;
            cursor.progressNanos = time.monotonicNanos();
        }
        stored = lowestCommitted().orElse(offset);
        dropPassedCursors();
        return store.apply(stored);
    }

    /** Advances the group's offset if a subgroup that has left was holding it back. */
    synchronized void onSubgroupLeft() {
        refresh();
        long lowest = lowestCommitted().orElse(NONE);
        if (stored != NONE && lowest > stored) {
            stored = lowest;
            offsets.commit(key.group(), key.topic(), key.queueId(), lowest);
        }
        dropPassedCursors();
    }

    private OptionalLong lowestCommitted() {
        return cursors.entrySet().stream()
                .filter(cursor -> !cursor.getKey().isEmpty())
                .mapToLong(cursor -> cursor.getValue().committed)
                .min();
    }

    private void dropPassedCursors() {
        cursors.entrySet().removeIf(cursor -> cursor.getKey().isEmpty() && cursor.getValue().committed <= stored);
    }

    /**
     * @param subscribers the subgroups that subscribe to the topic, oldest first
     * @param ordered whether a message must also wait for those before it that only other subgroups want
     */
    synchronized @Nullable Function<RecordView, GroupFilterPolicy.Verdict> ruleFor(
            Subgroup own, List<Subgroup> subscribers, boolean ordered) {
        if (subscribers.stream().allMatch(own::equals)
                && cursors.keySet().stream().allMatch(own::equals)) {
            return null;
        }
        return message -> decide(own, subscribers, ordered, message);
    }

    private synchronized GroupFilterPolicy.Verdict decide(
            Subgroup own, List<Subgroup> subscribers, boolean ordered, RecordView message) {
        long offset = message.queueOffset();
        Predicate<Subgroup> wants = interestIn(message, subscribers);
        if (isConsumedByAnother(own, offset, wants)) {
            return GroupFilterPolicy.Verdict.SKIP;
        }
        boolean wanted = wants.test(own);
        boolean outranksOwn = true;
        for (Subgroup other : ranked(subscribers, ordered)) {
            if (other.equals(own)) {
                outranksOwn = false;
            } else if (wants.test(other)
                    && (wanted
                            ? hasPriority(other, outranksOwn, ordered, offset)
                            : mustGoFirst(other, ordered, offset))) {
                lastAwaited = wanted ? lastAwaited : other;
                return wanted || ordered || !mayForward(subscribers, wants)
                        ? GroupFilterPolicy.Verdict.WAIT
                        : GroupFilterPolicy.Verdict.FORWARD;
            }
        }
        if (!wanted) { // The pull's own filter decides, because it may be newer than the heartbeat. Pulls of retries
            // have no filter.
            return key.topic().startsWith(Names.RETRY_PREFIX)
                    ? GroupFilterPolicy.Verdict.SKIP
                    : GroupFilterPolicy.Verdict.ALLOW;
        }
        cursorOf(own, offset).served = offset + 1;
        return GroupFilterPolicy.Verdict.ALLOW;
    }

    /** Whether the subgroups that want a message do not read this queue, and would find a copy in the retry topic. */
    private boolean mayForward(List<Subgroup> subscribers, Predicate<Subgroup> wants) {
        List<Subgroup> wanting = subscribers.stream().filter(wants).toList();
        if (key.topic().startsWith(Names.RETRY_PREFIX)
                || wanting.stream().anyMatch(cursors::containsKey)
                || wanting.stream().noneMatch(subgroup -> subgroup.subscribesTo(Names.retryTopic(key.group())))) {
            return false;
        }
        long nowNanos = time.monotonicNanos();
        if (absentSinceNanos == null) {
            absentSinceNanos = nowNanos;
        }
        return nowNanos - absentSinceNanos >= IDLE_NANOS;
    }

    /**
     * A retry is matched against the filters for its original topic. If none matches any more, any subgroup may take
     * it.
     */
    private Predicate<Subgroup> interestIn(RecordView message, List<Subgroup> subscribers) {
        String origin = key.topic().startsWith(Names.RETRY_PREFIX)
                ? message.properties().name(MessageProperties.RETRY_TOPIC)
                : null;
        Predicate<Subgroup> wantsHere = subgroup -> subgroup.wants(key.topic(), message);
        if (origin == null) {
            return wantsHere;
        }
        Predicate<Subgroup> wantsOriginal = wantsHere.and(subgroup -> subgroup.wants(origin, message));
        return subscribers.stream().anyMatch(wantsOriginal) ? wantsOriginal : wantsHere;
    }

    private boolean isConsumedByAnother(Subgroup own, long offset, Predicate<Subgroup> wants) {
        return cursors.entrySet().stream()
                .anyMatch(other -> !other.getKey().equals(own)
                        && other.getValue().start <= offset
                        && offset < other.getValue().committed
                        && wants.test(other.getKey()));
    }

    /** For a message that both subgroups want: whether the other one has it in flight, or will get it. */
    private boolean hasPriority(Subgroup other, boolean outranks, boolean ordered, long offset) {
        Cursor cursor = cursors.get(other);
        if (cursor == null || offset < cursor.start) {
            return false;
        }
        boolean inFlight = offset < cursor.served;
        return (outranks || inFlight)
                && (ordered || time.monotonicNanos() - cursor.progressNanos < (inFlight ? STALE_NANOS : IDLE_NANOS));
    }

    /**
     * For a message that only the other subgroup wants. Until that one has a cursor, nothing else holds the offset
     * back.
     */
    private boolean mustGoFirst(Subgroup other, boolean ordered, long offset) {
        Cursor cursor = cursors.get(other);
        return cursor == null ? offset >= stored : ordered && offset >= cursor.start;
    }

    /**
     * Orders the subgroups by priority. Queues are shared in proportion to the subgroups' sizes. In ordered consumption
     * each change of subgroup waits for a commit, so the subgroup that was last waited for keeps the queue.
     */
    private List<Subgroup> ranked(List<Subgroup> subscribers, boolean ordered) {
        int first = ordered && lastAwaited != null ? subscribers.indexOf(lastAwaited) : -1;
        int member = key.queueId()
                % Math.max(1, subscribers.stream().mapToInt(Subgroup::size).sum());
        for (int i = 0; first < 0 && i < subscribers.size(); i++) {
            member -= subscribers.get(i).size();
            first = member < 0 ? i : -1;
        }
        List<Subgroup> ranked = new ArrayList<>(subscribers);
        Collections.rotate(ranked, -Math.max(0, first));
        return ranked;
    }
}
