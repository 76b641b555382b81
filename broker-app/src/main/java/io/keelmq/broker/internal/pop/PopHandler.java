package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.store.internal.delivery.PopQuery;
import java.util.concurrent.TimeUnit;

/** Checks a pop, and works out its filter and limits. One event loop. */
public record PopHandler(Topics topics, Groups groups, Members members, Filters filters, WaitingPops waiting) {
    private static final int MAX_MESSAGES = 32;
    private static final int MAX_BYTES = 256 << 10;
    private static final int MAX_ATTEMPT_ID_LENGTH = 128;
    private static final long MAX_POLL_MILLIS = 60_000;
    private static final long MAX_INVISIBLE_MILLIS = TimeUnit.DAYS.toMillis(365);

    public void pop(Request request) {
        Fields fields = request.frame();
        int queueId = Math.max(-1, fields.int32("queueId"));
        String topic = topics.requireReadable(fields.text("topic"), Math.max(0, queueId))
                .name();
        int maxMessages = fields.int32("maxMsgNums");
        String attemptId = fields.text("attemptId", "");
        if (maxMessages < 1 || attemptId.length() > MAX_ATTEMPT_ID_LENGTH) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "maxMsgNums must be at least 1, and attemptId has at most " + MAX_ATTEMPT_ID_LENGTH
                            + " characters");
        }
        String group = fields.text("consumerGroup");
        Subscription subscription = new Subscription(
                topic, fields.text("exp", Subscription.ALL), fields.text("expType", Subscription.TAG), 0);
        PopQuery query = new PopQuery(
                group,
                topic,
                queueId,
                Math.min(maxMessages, MAX_MESSAGES),
                MAX_BYTES,
                invisibleMillisIn(fields),
                fields.int32("initMode", 0) == 0,
                fields.bool("order", false),
                attemptId,
                filters.selector(subscription, members.rivalsOf(group, subscription)));
        var unused = groups.useToConsume(group);
        if (!request.frame().isOneWay()) {
            waiting.serve(request.reply(), query, Math.min(fields.int64("pollTime", 0), MAX_POLL_MILLIS));
        }
    }

    static long invisibleMillisIn(Fields fields) {
        long millis = fields.int64("invisibleTime");
        if (millis < 0 || millis > MAX_INVISIBLE_MILLIS) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "invisibleTime must be from 0 to a year, in milliseconds");
        }
        return millis;
    }
}
