package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets clients join and leave consumer and producer groups, find their peers, and lock queues. Runs on event loops. */
public final class MembershipService {
    private static final int MAX_CLIENT_ID_LENGTH = 512;

    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final ProducerRegistry producers;
    private final QueueLocks locks;
    private final @Nullable QueueLockStore lockStore;

    /** The lock store is null on a broker that is not replicated. */
    public MembershipService(
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            ProducerRegistry producers,
            QueueLocks locks,
            @Nullable QueueLockStore lockStore) {
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.producers = producers;
        this.locks = locks;
        this.lockStore = lockStore;
    }

    /** Registers the client in all its groups. If one group refuses it, it still joins the others, and the future fails. */
    public CompletableFuture<Void> heartbeat(
            Session session, ClientInfo client, List<String> producerGroups, List<Membership> memberships) {
        checkClientId(client.id());
        producers.register(session, client, producerGroups);
        List<CompletableFuture<Void>> steps = new ArrayList<>();
        BrokerException refusal = null;
        for (Membership membership : memberships) {
            try {
                session.principal().requireGroup(membership.group());
                membership.subscriptions().forEach(one -> session.principal().requireRead(one.topic()));
            } catch (BrokerException denied) {
                refusal = denied;
                continue;
            }
            steps.add(join(session, client.id(), membership));
            try {
                membership.subscriptions().forEach(MessageFilters::checkSyntax);
            } catch (BrokerException invalid) { // the client stays a member, so that its pulls report the mistake too
                refusal = invalid;
            }
        }
        if (refusal != null) {
            steps.add(CompletableFuture.failedFuture(refusal));
        }
        return CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Void> join(Session session, String clientId, Membership membership) {
        GroupConfig group;
        try {
            group = groups.use(membership.group(), session.nameRule());
        } catch (BrokerException unusable) { // an error would fail the whole heartbeat; the pulls report the cause
            return CompletableFuture.completedFuture(null);
        }
        boolean changed = members.register(session.connection(), clientId, membership);
        CompletableFuture<Void> prepared = groups.prepare(group);
        // The notice starts a rebalance, which should find the route of the retry topic.
        return changed ? prepared.thenRun(() -> members.announceChange(group.name())) : prepared;
    }

    /** Either group may be null. A user can only remove its own clients from a producer group. */
    public void leave(
            Session session, String clientId, @Nullable String producerGroup, @Nullable String consumerGroup) {
        if (consumerGroup != null && !consumerGroup.isEmpty()) {
            GroupRegistry.requireMembership(session.principal(), consumerGroup);
            members.unregister(session.connection(), clientId, consumerGroup);
        }
        if (producerGroup != null) {
            producers.unregister(session.principal(), clientId, producerGroup);
        }
    }

    /** The sorted ids of the clients with which this one divides the group's queues. */
    public List<String> peers(Session session, String group) {
        session.principal().requireDescribeGroup(group);
        List<String> clientIds = members.peersOf(group, session.connection());
        if (clientIds.isEmpty()) {
            groups.requireUsable(group, session.nameRule());
            throw new BrokerException(Status.BAD_REQUEST, "the group " + group + " has no members");
        }
        return clientIds;
    }

    /** Takes or renews the locks that it can, and completes with the queues that the client now holds. */
    public CompletableFuture<List<QueueName>> lock(Session session, QueueLockSpec spec) {
        authorize(session.principal(), spec);
        checkClientId(spec.clientId());
        groups.checkName(spec.group(), session.nameRule());
        List<QueueName> held = locks.lock(
                spec,
                topic -> session.nameRule().topicProblem(topic).isEmpty() || topics.find(topic) != null,
                Set.copyOf(members.clientIds(spec.group())),
                holder -> members.inDifferentSubgroups(spec.group(), spec.clientId(), holder));
        return replicate(spec).thenApply(done -> held);
    }

    public CompletableFuture<Void> unlock(Principal principal, QueueLockSpec spec) {
        authorize(principal, spec);
        locks.unlock(spec);
        return replicate(spec);
    }

    private static void authorize(Principal principal, QueueLockSpec spec) {
        principal.requireGroup(spec.group());
        spec.queues().stream().map(QueueName::topic).distinct().forEach(principal::requireRead);
    }

    private CompletableFuture<Void> replicate(QueueLockSpec spec) {
        return lockStore == null ? CompletableFuture.completedFuture(null) : lockStore.store(spec);
    }

    /** Client ids end up in the log and on operators' terminals. */
    private static void checkClientId(String clientId) {
        if (clientId.isEmpty()
                || clientId.length() > MAX_CLIENT_ID_LENGTH
                || clientId.chars().anyMatch(Character::isISOControl)) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "a client id has 1 to " + MAX_CLIENT_ID_LENGTH + " characters, and no control characters");
        }
    }
}
