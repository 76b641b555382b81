package io.keelmq.core.internal.retry;

import io.keelmq.core.internal.groups.GroupMember;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.groups.PullConnections;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.delivery.DeliveryService;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a consumer group's retries to the retry topic that its consumers read, when the group switches between pull and
 * POP. It judges by the requests that the group makes, because a client can switch without setting a mode. The
 * conditions for the two directions exclude each other, so retries do not move back and forth. Thread-safe.
 */
public final class RetryRouter {
    private static final Logger LOG = LoggerFactory.getLogger(RetryRouter.class);

    private final DeliveryService delivery;
    private final GroupMembers members;
    private final PullConnections pullers;

    /** The retry topics from which messages are being moved. */
    private final Set<String> moving = ConcurrentHashMap.newKeySet();

    public RetryRouter(DeliveryService delivery, GroupMembers members, PullConnections pullers) {
        this.delivery = delivery;
        this.members = members;
        this.pullers = pullers;
    }

    public void onPull(String group, String topic, ClientConnection connection) {
        GroupMember member = members.find(group, connection);
        if (!group.equals(GroupRegistry.TOOLS_GROUP) && (member == null || !member.broadcasting())) {
            pullers.note(group, topic, connection);
            if (topic.startsWith(Names.RETRY_PREFIX)) {
                pullers.topicsPulledBy(group).forEach(pulled -> moveToPull(group, pulled));
            } else {
                moveToPull(group, topic);
            }
        }
    }

    public void onPop(String group, String topic) {
        if (!topic.startsWith(Names.RETRY_PREFIX)) {
            pullers.forget(group, topic);
            moveToPop(group);
        }
    }

    /** Called when a topic has new messages. */
    public void onVisible(String topic) {
        if (topic.startsWith(Names.RETRY_PREFIX)) {
            Names.parsePopRetryTopic(topic)
                    .ifPresentOrElse(
                            name -> moveToPull(name.group(), name.topic()),
                            () -> moveToPop(Names.groupOfRetryTopic(topic)));
        }
    }

    private void moveToPull(String group, String topic) {
        moveWhile(
                group,
                Names.popRetryTopic(group, topic),
                () -> pullers.isPulling(group, topic) && pullsRetries(group),
                () -> delivery.moveRetriesToPull(group, topic));
    }

    private void moveToPop(String group) {
        moveWhile(group, Names.retryTopic(group), () -> onlyPops(group), () -> delivery.moveRetriesToPop(group));
    }

    /**
     * Pull consumers do not read {@code %RETRY%<group>}. Our SDK's read the POP retry topic directly, so nothing is
     * moved for them.
     */
    private boolean pullsRetries(String group) {
        return pullers.isPulling(group, Names.retryTopic(group)) || subscribesToRetries(group);
    }

    private boolean subscribesToRetries(String group) {
        return members.of(group).values().stream()
                .anyMatch(member -> member.subscriptions().containsKey(Names.retryTopic(group)));
    }

    /** RocketMQ's push consumer goes on pulling its retry topic in POP mode, and says so in its heartbeat. */
    private boolean onlyPops(String group) {
        return members.isPopping(group) && pullers.topicsPulledBy(group).isEmpty() && !subscribesToRetries(group);
    }

    private void moveWhile(
            String group, String source, BooleanSupplier wanted, Supplier<CompletableFuture<Void>> moveSome) {
        if (!delivery.hasUnreadRetries(group, source) || !wanted.getAsBoolean() || !moving.add(source)) {
            return;
        }
        var unused = moveSome.get().whenComplete((done, failure) -> {
            moving.remove(source);
            if (failure == null) {
                moveWhile(group, source, wanted, moveSome);
            } else { // for example when the disk is full; the group's next request tries again
                LOG.debug("Retries could not be moved from {}", source, failure);
            }
        });
    }
}
