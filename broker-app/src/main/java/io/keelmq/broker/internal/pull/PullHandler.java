package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Checks a pull, commits the offset that rides on it, and works out its filter and limits. One event loop. */
public final class PullHandler {
    private static final int MAX_MESSAGES = 1024;
    private static final int DEFAULT_BYTES = 256 << 10;
    private static final int MAX_BYTES = 1 << 20;
    /** Well inside the time after which a silent connection is closed. */
    private static final long MAX_HOLD_MILLIS = 60_000;

    private final Topics topics;
    private final Groups groups;
    private final Members members;
    private final ConsumerOffsets offsets;
    private final LongPolling polling;
    private final TagFilters filters = new TagFilters();

    public PullHandler(Topics topics, Groups groups, Members members, ConsumerOffsets offsets, LongPolling polling) {
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.offsets = offsets;
        this.polling = polling;
    }

    public void pull(Request request) {
        PullRequest pull = PullRequest.decode(request.frame());
        String topic = topics.requireReadable(pull.topic(), pull.queueId()).name();
        if (pull.maxMessages() < 1) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "maxMsgNums must be at least 1");
        }
        Member member = members.find(pull.group(), request.connection());
        LongPredicate filter = filters.of(expressionOf(pull, member));
        GroupConfig group = groups.use(pull.group());
        checkAllowed(group, member);
        if (pull.commitOffset() >= 0) {
            offsets.commit(group.name(), topic, pull.queueId(), pull.commitOffset());
        }
        if (!request.frame().isOneWay()) {
            int maxBytes = pull.maxBytes() > 0 ? Math.min(pull.maxBytes(), MAX_BYTES) : DEFAULT_BYTES;
            PullQuery query = new PullQuery(
                    topic,
                    pull.queueId(),
                    pull.queueOffset(),
                    Math.min(pull.maxMessages(), MAX_MESSAGES),
                    maxBytes,
                    filter);
            polling.read(new Pull(
                    request.reply(),
                    query,
                    TimeUnit.MILLISECONDS.toNanos(Math.min(pull.holdMillis(), MAX_HOLD_MILLIS))));
        }
    }

    /**
     * A pull without an expression goes by its own member's heartbeat, never another's. One that is ahead of that
     * heartbeat is served unfiltered instead of refused: clients compare the tags again, so nothing is lost or waits.
     */
    private static String expressionOf(PullRequest pull, @Nullable Member member) {
        checkType(pull.expressionType());
        String own = pull.expression();
        if (own != null) {
            return own;
        }
        Subscription known = member == null ? null : member.subscriptions().get(pull.topic());
        if (known == null || known.version() < pull.subscriptionVersion()) {
            return Subscription.ALL;
        }
        checkType(known.expressionType());
        return known.expression();
    }

    private static void checkAllowed(GroupConfig group, @Nullable Member member) {
        if (!group.consumeEnabled()) {
            throw new ProtocolException(
                    ResponseCode.NO_PERMISSION, "consumeEnable is false for the group " + group.name());
        }
        if (member != null && member.broadcastingPush() && !group.broadcastEnabled()) {
            throw new ProtocolException(
                    ResponseCode.NO_PERMISSION, "consumeBroadcastEnable is false for the group " + group.name());
        }
    }

    public void checkSubscription(Request request) {
        checkType(Subscription.decodeCheck(request.jsonBody()).expressionType());
        request.answer(Frame.success());
    }

    private static void checkType(String expressionType) {
        if (!expressionType.isEmpty() && !expressionType.equals(Subscription.TAG)) {
            throw Routes.unsupported("SQL92 filters; subscribe by tag");
        }
    }
}
