package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.retry.RetryRouter;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.store.internal.delivery.PopQuery;
import java.util.concurrent.TimeUnit;

/** Checks a pop, and works out its filter and limits. One event loop. */
public record PopHandler(
        Topics topics, Groups groups, Members members, Filters filters, RetryRouter retries, WaitingPops waiting) {
    private static final int MAX_MESSAGES = 32;
    private static final int MAX_BYTES = 256 << 10;
    private static final int MAX_ATTEMPT_ID_LENGTH = 128;
    private static final long MAX_POLL_MILLIS = 60_000;
    private static final long MAX_INVISIBLE_MILLIS = TimeUnit.DAYS.toMillis(365);

    public void pop(Request request) {
        PopRequest pop = PopRequest.decode(request.frame());
        Subscription subscription = pop.subscription();
        String topic = topics.requireReadable(subscription.topic(), Math.max(0, pop.queueId()))
                .name();
        if (pop.maxMessages() < 1 || pop.attemptId().length() > MAX_ATTEMPT_ID_LENGTH) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "maxMsgNums must be at least 1, and attemptId has at most " + MAX_ATTEMPT_ID_LENGTH
                            + " characters");
        }
        String group = pop.group();
        if (!pop.ordered()
                && Names.groupProblem(group).isEmpty()
                && Names.popRetryTopic(group, topic).length() > Names.MAX_GROUP_TOPIC_LENGTH) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "the names of this group and topic are together too long for the name of their retry topic");
        }
        PopQuery query = new PopQuery(
                group,
                topic,
                pop.queueId(),
                Math.min(pop.maxMessages(), MAX_MESSAGES),
                MAX_BYTES,
                checkInvisible(pop.invisibleMillis()),
                pop.fromStart(),
                pop.ordered(),
                pop.attemptId(),
                filters.selector(subscription, members.arbiterOfPops(group, subscription)));
        members.noteRead(groups.useToConsume(group, topic).name(), subscription);
        groups.requireRoomForOffset(group, topic, Math.max(0, pop.queueId()));
        members.notePop(group, subscription, request.connection());
        retries.onPop(group, topic);
        if (!request.frame().isOneWay()) {
            waiting.serve(
                    request.reply(),
                    query,
                    Math.min(pop.pollMillis(), MAX_POLL_MILLIS),
                    1 + Filters.weightOf(subscription)); // it takes twice the heap of a pull
        }
    }

    static long checkInvisible(long millis) {
        if (millis < 0 || millis > MAX_INVISIBLE_MILLIS) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "invisibleTime must be from 0 to a year, in milliseconds");
        }
        return millis;
    }
}
