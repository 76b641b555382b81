package io.keelmq.core.internal.offsets;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.GroupMember;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.groups.SubgroupCoordinator;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Reads, commits and resets the offsets of consumer groups. Runs on event loops. */
public final class ConsumerOffsetService {
    /** What a group is told for a queue in which it has committed nothing. */
    public enum IfUncommitted {
        /** That there is no offset, so the client chooses its start. */
        NONE,
        /** Offset 0 if the queue is young, which is RocketMQ's rule. */
        ZERO_IF_YOUNG,
        /** The same, unless the group has announced that it starts at a point in time. */
        ZERO_IF_YOUNG_UNLESS_TIMED
    }

    private final MessageReader reader;
    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final SubgroupCoordinator subgroups;
    private final ResetFences fences;
    private final OffsetResetter resetter;

    public ConsumerOffsetService(
            MessageReader reader,
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            SubgroupCoordinator subgroups,
            ResetFences fences,
            OffsetResetter resetter) {
        this.reader = reader;
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.subgroups = subgroups;
        this.fences = fences;
        this.resetter = resetter;
    }

    /** Where the client is to continue in the queue, or empty if it must choose. */
    public OptionalLong committed(Session session, String group, String topic, int queueId, IfUncommitted fallback) {
        GroupRegistry.requireConsumption(session.principal(), group, topic);
        ClientConnection connection = session.connection();
        OffsetKey key = new OffsetKey(group, topic, queueId);
        fences.onQuery(key, connection);
        OptionalLong offset = subgroups.committed(key, connection);
        if (offset.isEmpty() && !startsAtZero(key, connection, fallback)) {
            return offset;
        }
        TopicConfig config = topics.find(topic);
        if (config != null && queueId >= 0 && queueId < config.readQueues()) {
            subgroups.onStart(key, connection, offset.orElse(0));
        }
        return OptionalLong.of(offset.orElse(0));
    }

    private boolean startsAtZero(OffsetKey key, ClientConnection connection, IfUncommitted fallback) {
        if (fallback == IfUncommitted.NONE) {
            return false;
        }
        if (key.topic().startsWith(Names.RETRY_PREFIX)) {
            return true; // a client that starts at a point in time would go to the end, and skip its retries
        }
        return reader.startIsRecent(key.topic(), key.queueId())
                && (fallback == IfUncommitted.ZERO_IF_YOUNG || !startsAtTime(key.group(), connection));
    }

    private boolean startsAtTime(String group, ClientConnection connection) {
        GroupMember asking = members.find(group, connection);
        // A client may ask over another connection than the one that carries its heartbeats.
        Collection<GroupMember> candidates =
                asking != null ? List.of(asking) : members.of(group).values();
        return !candidates.isEmpty() && candidates.stream().allMatch(GroupMember::startsAtTime);
    }

    /**
     * Commits an offset. A commit that would undo a reset succeeds and is ignored.
     *
     * @param awaited whether the client waits for the outcome; only then does the future wait for the write
     */
    public CompletableFuture<Void> commit(
            Session session, String group, String topic, int queueId, long offset, boolean awaited) {
        GroupRegistry.requireConsumption(session.principal(), group, topic);
        groups.requireExisting(group);
        TopicConfig config = topics.require(topic);
        topics.requireQueue(config, queueId);
        if (offset < 0) {
            throw new BrokerException(Status.INVALID_ARGUMENT, "commitOffset cannot be negative");
        }
        groups.requireRoomForOffset(group, topic, queueId);
        OffsetKey key = new OffsetKey(group, config.name(), queueId);
        if (fences.admitsCommit(key, session.connection(), !awaited)) {
            if (awaited) {
                return subgroups.commitDurably(key, session.connection(), offset);
            }
            subgroups.commit(key, session.connection(), offset);
        }
        return CompletableFuture.completedFuture(null);
    }

    /** Completes with the new offset of each queue. */
    public CompletableFuture<Map<Integer, Long>> reset(Principal principal, ResetSpec spec) {
        principal.requireAdminAndAudit(Map.of(
                "group", spec.group(),
                "topic", spec.topic(),
                "queueId", Integer.toString(spec.queueId()),
                "offset", Long.toString(spec.offset()),
                "timestamp", Long.toString(spec.epochMillis())));
        return resetter.reset(spec);
    }
}
