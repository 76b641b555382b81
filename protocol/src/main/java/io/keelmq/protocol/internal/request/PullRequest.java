package io.keelmq.protocol.internal.request;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes a pull: a request for a queue's messages from an offset on.
 *
 * @param maxBytes 0 for the broker's default
 * @param commitOffset an offset to commit with this request, or {@link #NO_COMMIT}
 * @param holdMillis how long the broker may wait for a message; 0 to respond at once
 * @param expression the filter; null to use the one in the group's heartbeat
 * @param subscriptionVersion the version of that heartbeat's subscription
 */
public record PullRequest(
        String group,
        String topic,
        int queueId,
        long queueOffset,
        int maxMessages,
        int maxBytes,
        long commitOffset,
        long holdMillis,
        @Nullable String expression,
        String expressionType,
        long subscriptionVersion) {
    public static final long NO_COMMIT = -1;

    /** The consumer group for a reader that has none. RocketMQ's own tools use it, so its brokers always have it. */
    public static final String TOOLS_GROUP = "TOOLS_CONSUMER";

    private static final int COMMITS = 1;
    private static final int HOLDS = 2;
    private static final int HAS_EXPRESSION = 4;

    /** Creates a pull that carries its own tag expression and commits nothing. */
    public static PullRequest of(
            String group, String topic, int queueId, long queueOffset, int maxMessages, long holdMillis, String tags) {
        return new PullRequest(
                group, topic, queueId, queueOffset, maxMessages, 0, NO_COMMIT, holdMillis, tags, Subscription.TAG, 0);
    }

    public static PullRequest decode(Fields fields) {
        int sysFlag = fields.int32("sysFlag");
        return new PullRequest(
                fields.text("consumerGroup"),
                fields.text("topic"),
                fields.int32("queueId"),
                fields.int64("queueOffset"),
                fields.int32("maxMsgNums"),
                fields.int32("maxMsgBytes", 0),
                (sysFlag & COMMITS) == 0 ? NO_COMMIT : fields.int64("commitOffset"),
                (sysFlag & HOLDS) == 0 ? 0 : fields.int64("suspendTimeoutMillis"),
                (sysFlag & HAS_EXPRESSION) == 0 ? null : fields.text("subscription", Subscription.ALL),
                fields.text("expressionType", Subscription.TAG),
                fields.int64("subVersion", 0));
    }

    public Frame encode() {
        int sysFlag = (commitOffset >= 0 ? COMMITS : 0)
                | (holdMillis > 0 ? HOLDS : 0)
                | (expression != null ? HAS_EXPRESSION : 0);
        return Frame.request(RequestCode.PULL)
                .field("consumerGroup", group)
                .field("topic", topic)
                .field("queueId", queueId)
                .field("queueOffset", queueOffset)
                .field("maxMsgNums", maxMessages)
                .field("maxMsgBytes", maxBytes > 0 ? Integer.toString(maxBytes) : null)
                .field("sysFlag", sysFlag)
                .field("commitOffset", Math.max(0, commitOffset))
                .field("suspendTimeoutMillis", holdMillis)
                .field("subscription", expression)
                .field("expressionType", expressionType)
                .field("subVersion", subscriptionVersion);
    }
}
