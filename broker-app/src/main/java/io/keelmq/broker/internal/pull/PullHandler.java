package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.SharedQueues;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.offsets.Resets;
import io.keelmq.broker.internal.retry.RetryRouter;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a pull, commits the offset that rides on it, and works out its filter and limits. One event loop. */
public final class PullHandler {
    private static final int MAX_MESSAGES = 1024;

    /** For a pull that names no count, as those of Go's PullConsumer do. */
    private static final int DEFAULT_MESSAGES = 32;

    /** Every SQL92 condition has one of these, and hardly any tag. */
    private static final Pattern SQL_CHARACTER = Pattern.compile("[\\s=<>'(]");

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
    private final SharedQueues queues;
    private final LongPolling polling;
    private final Filters filters;
    private final Resets resets;
    private final RetryRouter retries;

    public PullHandler(
            Topics topics,
            Groups groups,
            Members members,
            SharedQueues queues,
            LongPolling polling,
            Filters filters,
            Resets resets,
            RetryRouter retries) {
        this.retries = retries;
        this.resets = resets;
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.queues = queues;
        this.polling = polling;
        this.filters = filters;
    }

    public void pull(Request request) {
        PullRequest pull = PullRequest.decode(request.frame());
        Subscription subscription = subscriptionInHeartbeat(pull, request.connection());
        if (subscription == null) {
            subscription = subscriptionWithoutHeartbeat(pull, request);
        }
        serve(pull, subscription, request.reply(), HEARTBEAT_PAUSES);
    }

    /** With no subscription it waits for a heartbeat. */
    private void serve(PullRequest pull, @Nullable Subscription subscription, Reply reply, int pausesLeft) {
        String topic = topics.requireReadable(pull.topic(), pull.queueId()).name();
        if (subscription == null) {
            awaitHeartbeat(pull, reply, pausesLeft);
            return;
        }
        filters.check(subscription);
        Member member = members.find(pull.group(), reply.connection());
        GroupConfig group = groups.useToConsume(pull.group(), pull.topic());
        if (member != null && member.push() && member.broadcasting() && !group.broadcastEnabled()) {
            throw new ProtocolException(
                    ResponseCode.NO_PERMISSION, "consumeBroadcastEnable is false for the group " + group.name());
        }
        members.noteRead(group.name(), subscription);
        retries.onPull(group.name(), topic, reply.connection());
        resets.onPull(pull, reply.connection());
        OffsetKey key = new OffsetKey(group.name(), topic, pull.queueId());
        if (pull.commitOffset() >= 0 && !resets.isPending(group.name(), topic, pull.queueId())) {
            groups.requireRoomForOffset(group.name(), topic, pull.queueId());
            queues.commit(key, reply.connection(), pull.commitOffset());
        }
        if (!reply.oneWay()) {
            int maxBytes = pull.maxBytes() > 0 ? Math.min(pull.maxBytes(), MAX_BYTES) : DEFAULT_BYTES;
            SharedQueues.Reader shared = queues.beginPull(key, reply.connection(), pull.queueOffset());
            GroupFilterPolicy arbiter = shared != null || (member != null && member.broadcasting())
                    ? shared
                    : queues.arbiterOfNonMember(key, subscription);
            PullQuery query = new PullQuery(
                    topic,
                    pull.queueId(),
                    pull.queueOffset(),
                    pull.maxMessages() > 0 ? Math.min(pull.maxMessages(), MAX_MESSAGES) : DEFAULT_MESSAGES,
                    maxBytes,
                    filters.selector(subscription, arbiter));
            polling.read(new Pull(
                    reply,
                    group.name().equals(Groups.TOOLS_GROUP) ? null : group.name(),
                    query,
                    shared,
                    TimeUnit.MILLISECONDS.toNanos(Math.min(pull.holdMillis(), MAX_HOLD_MILLIS)),
                    Filters.weightOf(subscription)));
        }
    }

    /**
     * The subscription of the pull's own member, if that is the one which the pull means. Its type counts, as the Go
     * client labels every pull TAG.
     */
    private @Nullable Subscription subscriptionInHeartbeat(PullRequest pull, Connection connection) {
        Member member = members.find(pull.group(), connection);
        Subscription known = member == null ? null : member.subscriptions().get(pull.topic());
        if (known == null) {
            return null;
        }
        String own = pull.expression();
        boolean meant = own == null ? known.version() >= pull.subscriptionVersion() : own.equals(known.expression());
        return meant ? known : null;
    }

    /** What a pull can be served by that is ahead of its heartbeat, or has none. Null if it must wait for one. */
    private @Nullable Subscription subscriptionWithoutHeartbeat(PullRequest pull, Request request) {
        boolean labelledSql = pull.expressionType().equals(Subscription.SQL);
        String own = pull.expression();
        if (own != null) {
            boolean mislabelled = !labelledSql
                    && Subscription.tagsOf(own).stream().anyMatch(SQL_CHARACTER.asPredicate())
                    && ClientVersion.of(request.frame()).language().equals("GO");
            return mislabelled
                    ? null
                    : new Subscription(pull.topic(), own, pull.expressionType(), pull.subscriptionVersion());
        }
        // The Java client labels its pulls truly and compares the tags again, so it need not wait 30 s for a heartbeat.
        Subscription last = members.lastReadWith(pull.group(), pull.topic());
        boolean filtersByItself = !labelledSql
                && (last == null || !last.expressionType().equals(Subscription.SQL))
                && (!members.disagree(pull.group()) || members.find(pull.group(), request.connection()) != null)
                && ClientVersion.of(request.frame()).language().equals("JAVA");
        return filtersByItself ? new Subscription(pull.topic(), Subscription.ALL, pull.expressionType(), 0) : null;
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
            serve(pull, subscriptionInHeartbeat(pull, reply.connection()), reply, pausesLeft);
        } catch (RuntimeException e) {
            reply.fail(e);
        }
    }

    public void checkSubscription(Request request) {
        filters.check(SubscriptionJson.decodeCheck(request.jsonBody()));
        request.answer(Frame.success());
    }
}
