package io.keelmq.core.internal.pop;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.retry.RetryRouter;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.delivery.PopQuery;
import org.jspecify.annotations.Nullable;

/** Serves the pops of one event loop: checks each, and leases messages or waits for some. */
public final class PopService {
    private static final int MAX_MESSAGES = 32;
    private static final int MAX_BYTES = 256 << 10;
    private static final int MAX_ATTEMPT_ID_LENGTH = 128;
    private static final long MAX_HOLD_MILLIS = 60_000;

    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final MessageFilters filters;
    private final RetryRouter retries;
    private final HeldPops held;

    public PopService(
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            MessageFilters filters,
            RetryRouter retries,
            HeldPops held) {
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.filters = filters;
        this.retries = retries;
        this.held = held;
    }

    /**
     * Throws {@link BrokerException} to refuse the pop. Without a listener nothing is leased. The memory for the response is
     * reserved while the listener runs, so it must send the response whatever its size.
     */
    public void pop(Session session, PopSpec spec, @Nullable ResultListener<PoppedMessages> listener) {
        String group = spec.group();
        Subscription subscription = spec.subscription();
        session.principal().requireGroup(group);
        session.principal().requireRead(subscription.topic());
        String topic = topics.requireReadable(subscription.topic(), Math.max(0, spec.queueId()))
                .name();
        if (spec.maxMessages() < 1 || spec.attemptId().length() > MAX_ATTEMPT_ID_LENGTH) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "maxMsgNums must be at least 1, and attemptId has at most " + MAX_ATTEMPT_ID_LENGTH
                            + " characters");
        }
        NameRule rule = session.nameRule();
        if (!spec.ordered()
                && rule.groupProblem(group).isEmpty()
                && !Names.isUsableRetryTopic(Names.popRetryTopic(group, topic))) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "the names of this group and topic are together too long for the name of their retry topic");
        }
        PopQuery query = new PopQuery(
                group,
                topic,
                spec.queueId(),
                Math.min(spec.maxMessages(), MAX_MESSAGES),
                MAX_BYTES,
                AckService.checkInvisibleMillis(spec.invisibleMillis()),
                spec.fromStart(),
                spec.ordered(),
                spec.attemptId(),
                filters.readFilter(subscription, members.policyForPops(group, subscription)));
        members.noteRead(groups.useToConsume(group, topic, rule).name(), subscription);
        groups.requireRoomForOffset(group, topic, Math.max(0, spec.queueId()));
        members.notePop(group, subscription, session.connection());
        retries.onPop(group, topic);
        if (listener != null) {
            int weight = 1 + MessageFilters.weightOf(subscription); // a held pop takes twice the heap of a held pull
            held.serve(session.connection(), listener, query, Math.min(spec.holdMillis(), MAX_HOLD_MILLIS), weight);
        }
    }
}
