package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.offsets.Resets;
import io.keelmq.broker.internal.retry.RetryRouter;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.Selector;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks a pull, commits the offset that rides on it, and works out its filter and limits. One event loop. */
public final class PullHandler {
    private static final int MAX_MESSAGES = 1024;
    private static final int DEFAULT_BYTES = 256 << 10;
    private static final int MAX_BYTES = 1 << 20;
    private static final int WAITING_PULL_BYTES = 256;
    /** Well inside the time after which a silent connection is closed. */
    private static final long MAX_HOLD_MILLIS = 60_000;

    private static final long HEARTBEAT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int HEARTBEAT_PAUSES = 20;

    private final Topics topics;
    private final Groups groups;
    private final Members members;
    private final ConsumerOffsets offsets;
    private final LongPolling polling;
    private final Filters filters;
    private final Resets resets;
    private final RetryRouter retries;

    public PullHandler(
            Topics topics,
            Groups groups,
            Members members,
            ConsumerOffsets offsets,
            LongPolling polling,
            Filters filters,
            Resets resets,
            RetryRouter retries) {
        this.retries = retries;
        this.resets = resets;
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.offsets = offsets;
        this.polling = polling;
        this.filters = filters;
    }

    public void pull(Request request) {
        serve(PullRequest.decode(request.frame()), request.reply(), HEARTBEAT_PAUSES);
    }

    private void serve(PullRequest pull, Reply reply, int pausesLeft) {
        String topic = topics.requireReadable(pull.topic(), pull.queueId()).name();
        if (pull.maxMessages() < 1) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "maxMsgNums must be at least 1");
        }
        Member member = members.find(pull.group(), reply.connection());
        Subscription subscription = subscriptionOf(pull, member);
        if (subscription == null) {
            awaitHeartbeat(pull, reply, pausesLeft);
            return;
        }
        Selector selector = filters.selector(subscription, members.rivalsOf(pull.group(), subscription));
        GroupConfig group = groups.useToConsume(pull.group(), pull.topic());
        if (member != null && member.push() && member.broadcasting() && !group.broadcastEnabled()) {
            throw new ProtocolException(
                    ResponseCode.NO_PERMISSION, "consumeBroadcastEnable is false for the group " + group.name());
        }
        members.noteRead(group.name(), subscription);
        retries.onPull(group.name(), topic, reply.connection());
        resets.onPull(pull, reply.connection());
        if (pull.commitOffset() >= 0 && !resets.isPending(group.name(), topic, pull.queueId())) {
            groups.requireRoomForOffset(group.name(), topic, pull.queueId());
            offsets.commit(group.name(), topic, pull.queueId(), pull.commitOffset());
        }
        if (!reply.oneWay()) {
            int maxBytes = pull.maxBytes() > 0 ? Math.min(pull.maxBytes(), MAX_BYTES) : DEFAULT_BYTES;
            PullQuery query = new PullQuery(
                    topic,
                    pull.queueId(),
                    pull.queueOffset(),
                    Math.min(pull.maxMessages(), MAX_MESSAGES),
                    maxBytes,
                    selector);
            polling.read(new Pull(
                    reply,
                    group.name().equals(Groups.TOOLS_GROUP) ? null : group.name(),
                    query,
                    TimeUnit.MILLISECONDS.toNanos(Math.min(pull.holdMillis(), MAX_HOLD_MILLIS)),
                    Filters.weightOf(subscription)));
        }
    }

    /**
     * A pull without an expression goes by its own member's heartbeat, never another's. One that is ahead of that
     * heartbeat is served unfiltered if it is by tag, as clients compare the tags again. Null if it must wait.
     */
    private @Nullable Subscription subscriptionOf(PullRequest pull, @Nullable Member member) {
        String own = pull.expression();
        if (own != null) {
            return new Subscription(pull.topic(), own, pull.expressionType(), pull.subscriptionVersion());
        }
        Subscription known = member == null ? null : member.subscriptions().get(pull.topic());
        if (known != null && known.version() >= pull.subscriptionVersion()) {
            return known;
        }
        return pull.expressionType().equals(Subscription.SQL)
                        || (known != null
                                && !members.rivalsOf(pull.group(), known).isEmpty())
                ? null
                : new Subscription(pull.topic(), Subscription.ALL, pull.expressionType(), 0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends by itself within a second
    private void awaitHeartbeat(PullRequest pull, Reply reply, int pausesLeft) {
        if (pausesLeft == 0) {
            throw new ProtocolException(
                    ResponseCode.SUBSCRIPTION_NOT_LATEST,
                    "no heartbeat on this connection has brought the pull's subscription");
        }
        Connection connection = reply.connection();
        connection.addOutstanding(WAITING_PULL_BYTES);
        connection
                .loop()
                .schedule(
                        () -> {
                            connection.removeOutstanding(WAITING_PULL_BYTES);
                            connection.whenReady(() -> serveLater(pull, reply, pausesLeft - 1));
                        },
                        HEARTBEAT_PAUSE_NANOS);
    }

    private void serveLater(PullRequest pull, Reply reply, int pausesLeft) {
        try {
            serve(pull, reply, pausesLeft);
        } catch (RuntimeException e) {
            reply.fail(e);
        }
    }

    public void checkSubscription(Request request) {
        filters.check(Subscription.decodeCheck(request.jsonBody()));
        request.answer(Frame.success());
    }
}
