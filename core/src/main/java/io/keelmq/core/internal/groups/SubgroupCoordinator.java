package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Routes members' pulls and commits to the {@link SubgroupCursors} of their queue, so that members with different
 * subscriptions lose no messages. It also tracks groups whose members agree, so that the messages in flight are known
 * when a member with another subscription joins. Thread-safe.
 */
public final class SubgroupCoordinator {
    /** Groups whose members subscribe differently may use twice as many. */
    private static final int MAX_QUEUES = 50_000;

    private final GroupMembers members;
    private final QueueLocks locks;
    private final ConsumerOffsets offsets;
    private final Time time;
    private final Map<OffsetKey, SubgroupCursors> queues = new ConcurrentHashMap<>();
    private volatile long sweptAtDepartures;

    public SubgroupCoordinator(GroupMembers members, QueueLocks locks, ConsumerOffsets offsets, Time time) {
        this.members = members;
        this.locks = locks;
        this.offsets = offsets;
        this.time = time;
    }

    /** Follows one pull of a member, and decides which messages it may take. */
    public final class Reader implements GroupFilterPolicy {
        private final OffsetKey key;
        private final SubgroupCursors queue;
        private final Subgroup subgroup;

        private Reader(OffsetKey key, SubgroupCursors queue, Subgroup subgroup) {
            this.key = key;
            this.queue = queue;
            this.subgroup = subgroup;
        }

        @Override
        public @Nullable Function<RecordView, Verdict> currentRule() {
            List<Subgroup> subscribers = subscribersOf(key);
            return queue.ruleFor(
                    subgroup,
                    subscribers,
                    subscribers.size() > 1 && !locks.holderOf(key).isEmpty());
        }

        public OptionalLong missedReset() {
            return queue.missedReset(subgroup);
        }

        public void onReset() {
            queue.onReset(subgroup, subscribersOf(key));
        }

        /** Whether other members may be waiting for this one's commit. */
        public boolean owesCommit() {
            return queue.owesCommit(subgroup);
        }

        public void onRead(PullResult result) {
            queue.onRead(subgroup, result.nextOffset(), result.status() == PullResult.Status.BLOCKED);
        }
    }

    /** Null if the pull does not come from a member. The queue must exist. */
    public @Nullable Reader beginPull(OffsetKey key, ClientConnection connection, long offset) {
        Subgroup subgroup = subscriberAt(key, connection);
        SubgroupCursors queue = subgroup == null ? null : follow(key);
        if (subgroup == null || queue == null) {
            return null;
        }
        queue.onPull(subgroup, offset);
        return new Reader(key, queue, subgroup);
    }

    /**
     * Builds the policy for a pull from a non-member, as after a reconnect and before the next heartbeat. Its commits
     * move the group's offset, so it must stop in front of a message that it does not want and a member has yet to
     * consume.
     */
    public GroupFilterPolicy policyForNonMember(OffsetKey key, Subscription own) {
        return () -> {
            List<Subgroup> others = subscribersOf(key).stream()
                    .filter(subgroup -> !subgroup.has(own))
                    .toList();
            if (others.isEmpty()) {
                return null;
            }
            long committed =
                    offsets.committed(key.group(), key.topic(), key.queueId()).orElse(0);
            Predicate<RecordView> wanted = MessageFilters.matcherOf(own);
            return message -> message.queueOffset() >= committed
                            && !wanted.test(message)
                            && others.stream().anyMatch(other -> other.wants(key.topic(), message))
                    ? GroupFilterPolicy.Verdict.WAIT
                    : GroupFilterPolicy.Verdict.ALLOW;
        };
    }

    /** The offset at which the client on this connection should continue. */
    public OptionalLong committed(OffsetKey key, ClientConnection connection) {
        Subgroup subgroup = subscriberAt(key, connection);
        SubgroupCursors queue = queues.get(key);
        OptionalLong own = subgroup == null || queue == null ? OptionalLong.empty() : queue.committedBy(subgroup);
        return own.isPresent() ? own : offsets.committed(key.group(), key.topic(), key.queueId());
    }

    /** Records that the client on this connection was told to start at this offset. The queue must exist. */
    public void onStart(OffsetKey key, ClientConnection connection, long offset) {
        Subgroup subgroup = members.disagree(key.group()) ? subscriberAt(key, connection) : null;
        SubgroupCursors queue = subgroup == null ? null : follow(key);
        if (subgroup != null && queue != null) {
            queue.onStart(subgroup, offset);
        }
    }

    /** See {@link ConsumerOffsets#commit}. */
    public void commit(OffsetKey key, ClientConnection connection, long offset) {
        var unused = commit(key, connection, offset, lowest -> {
            offsets.commit(key.group(), key.topic(), key.queueId(), lowest);
            return lowest;
        });
    }

    /** See {@link ConsumerOffsets#commitDurably}. */
    public CompletableFuture<Void> commitDurably(OffsetKey key, ClientConnection connection, long offset) {
        return commit(
                key,
                connection,
                offset,
                lowest -> offsets.commitDurably(key.group(), key.topic(), key.queueId(), lowest));
    }

    private <T> T commit(OffsetKey key, ClientConnection connection, long offset, LongFunction<T> store) {
        Subgroup subgroup = subscriberAt(key, connection);
        SubgroupCursors queue = subgroup == null ? null : follow(key);
        return subgroup == null || queue == null ? store.apply(offset) : queue.commit(subgroup, offset, store);
    }

    private List<Subgroup> subscribersOf(OffsetKey key) {
        return members.subgroupsOf(key.group()).stream()
                .filter(subgroup -> subgroup.subscribesTo(key.topic()))
                .toList();
    }

    private @Nullable Subgroup subscriberAt(OffsetKey key, ClientConnection connection) {
        Subgroup subgroup = members.subgroupAt(key.group(), connection);
        return subgroup != null && subgroup.subscribesTo(key.topic()) ? subgroup : null;
    }

    /** Null if there is no room, and the group's members agree, so that it needs no cursors. */
    private @Nullable SubgroupCursors follow(OffsetKey key) {
        SubgroupCursors queue = queues.get(key);
        if (queue != null || (queues.size() >= MAX_QUEUES && !members.disagree(key.group()))) {
            return queue;
        }
        if (queues.size() >= 2 * MAX_QUEUES) {
            throw new BrokerException(
                    Status.BUSY, "too many queues are read by groups whose members subscribe differently");
        }
        return queues.computeIfAbsent(key, absent -> new SubgroupCursors(key, offsets, time));
    }

    /** Releases what the subgroups that have left were holding back. */
    public void sweep() {
        long departures = members.subgroupDepartures();
        if (departures != sweptAtDepartures) {
            sweptAtDepartures = departures;
            queues.keySet().removeIf(key -> subscribersOf(key).isEmpty());
            queues.values().forEach(SubgroupCursors::onSubgroupLeft);
        }
    }
}
