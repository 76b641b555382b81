package io.keelmq.core.internal.pull;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.groups.GroupMember;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.groups.SubgroupCoordinator;
import io.keelmq.core.internal.offsets.ResetFences;
import io.keelmq.core.internal.retry.RetryRouter;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves the pulls of one event loop: checks each, commits the offset that it carries, and reads or waits for messages. */
public final class PullService {
    private static final int MAX_MESSAGES = 1024;
    private static final int DEFAULT_MESSAGES = 32;
    private static final int DEFAULT_BYTES = 256 << 10;
    private static final int MAX_BYTES = 1 << 20;

    /** Well below the time after which a silent connection is closed. */
    private static final long MAX_HOLD_MILLIS = 60_000;

    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final SubgroupCoordinator subgroups;
    private final LongPolling polling;
    private final MessageFilters filters;
    private final ResetFences fences;
    private final RetryRouter retries;

    public PullService(
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            SubgroupCoordinator subgroups,
            LongPolling polling,
            MessageFilters filters,
            ResetFences fences,
            RetryRouter retries) {
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.subgroups = subgroups;
        this.polling = polling;
        this.filters = filters;
        this.fences = fences;
        this.retries = retries;
    }

    /** Throws {@link BrokerException} to refuse the pull. Without a listener it only commits, and reads nothing. */
    public void pull(Session session, PullSpec spec, @Nullable ResultListener<PulledMessages> listener) {
        ClientConnection connection = session.connection();
        Subscription subscription = spec.subscription();
        String topic = checkReadable(session.principal(), spec.group(), subscription.topic(), spec.queueId());
        filters.check(subscription);
        GroupMember member = members.find(spec.group(), connection);
        GroupConfig group = groups.useToConsume(spec.group(), topic, session.nameRule());
        boolean broadcasting = member != null && member.broadcasting();
        if (member != null && member.push() && broadcasting && !group.broadcastEnabled()) {
            throw new BrokerException(
                    Status.FORBIDDEN, "consumeBroadcastEnable is false for the group " + group.name());
        }
        OffsetKey key = new OffsetKey(group.name(), topic, spec.queueId());
        members.noteRead(group.name(), subscription);
        retries.onPull(group.name(), topic, connection);
        fences.onPull(key, spec.queueOffset(), spec.commitOffset(), connection);
        if (spec.commitOffset() >= 0 && !fences.isPending(group.name(), topic, spec.queueId())) {
            groups.requireRoomForOffset(group.name(), topic, spec.queueId());
            subgroups.commit(key, connection, spec.commitOffset());
        }
        if (listener == null) {
            return;
        }
        SubgroupCoordinator.Reader shared = subgroups.beginPull(key, connection, spec.queueOffset());
        GroupFilterPolicy policy =
                shared != null || broadcasting ? shared : subgroups.policyForNonMember(key, subscription);
        PullQuery query = new PullQuery(
                topic,
                spec.queueId(),
                spec.queueOffset(),
                spec.maxMessages() > 0 ? Math.min(spec.maxMessages(), MAX_MESSAGES) : DEFAULT_MESSAGES,
                spec.maxBytes() > 0 ? Math.min(spec.maxBytes(), MAX_BYTES) : DEFAULT_BYTES,
                filters.readFilter(subscription, policy));
        polling.read(new PendingPull(
                connection,
                listener,
                group.name().equals(GroupRegistry.TOOLS_GROUP) ? null : group.name(),
                query,
                shared,
                TimeUnit.MILLISECONDS.toNanos(Math.min(spec.holdMillis(), MAX_HOLD_MILLIS)),
                MessageFilters.weightOf(subscription)));
    }

    /** Throws unless the user may pull this queue for this group. Returns the topic's name. */
    public String checkReadable(Principal principal, String group, String topic, int queueId) {
        GroupRegistry.requireConsumption(principal, group, topic);
        return topics.requireReadable(topic, queueId).name();
    }

    /** The subscription that this connection's own last heartbeat has announced, or null. */
    public @Nullable Subscription announcedSubscription(Session session, String group, String topic) {
        GroupMember member = members.find(group, session.connection());
        return member == null ? null : member.subscriptions().get(topic);
    }

    /** Whether a client that filters by tags itself may be sent every message while its heartbeat has not arrived. */
    public boolean mayPullUnfiltered(Session session, String group, String topic) {
        GroupRegistry.requireConsumption(session.principal(), group, topic);
        Subscription last = members.lastReadWith(group, topic);
        return (last == null || !last.expressionType().equals(Subscription.SQL))
                && (!members.disagree(group) || members.find(group, session.connection()) != null);
    }

    /** Throws if the filter has a mistake, or is of a kind that is switched off. Any user may ask. */
    public void checkFilter(Principal principal, Subscription subscription) {
        filters.check(subscription);
    }
}
