package io.keelmq.remoting.internal.consume;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.pull.PullService;
import io.keelmq.core.internal.pull.PullSpec;
import io.keelmq.core.internal.session.Session;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.RemotingConnection;
import io.keelmq.remoting.internal.connection.Request;
import io.keelmq.remoting.internal.connection.Responder;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the pulls of one event loop. RocketMQ's clients often leave a pull's filter to their heartbeat, so it finds that first. */
public record PullHandlers(PullService pulls) {
    /** Every SQL92 condition has one of these characters, and hardly any tag does. */
    private static final Pattern SQL_CHARACTER = Pattern.compile("[\\s=<>'(]");

    private static final int WAITING_PULL_BYTES = 256;
    private static final long HEARTBEAT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int HEARTBEAT_PAUSES = 20;

    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.PULL, this::pull)
                .add(RequestCode.LITE_PULL, this::pull)
                .add(RequestCode.CHECK_SUBSCRIPTION, this::checkSubscription);
    }

    private void pull(Request request) {
        PullRequest pull = PullRequest.decode(request.frame());
        Subscription subscription = subscriptionFromHeartbeat(pull, request.session());
        if (subscription == null) {
            subscription = subscriptionWithoutHeartbeat(pull, request);
        }
        serve(pull, subscription, request.session(), request.responder(), HEARTBEAT_PAUSES);
    }

    private void serve(
            PullRequest pull,
            @Nullable Subscription subscription,
            Session session,
            Responder responder,
            int pausesLeft) {
        if (subscription == null) {
            var unused = pulls.checkReadable(session.principal(), pull.group(), pull.topic(), pull.queueId());
            awaitHeartbeat(pull, session, responder, pausesLeft);
            return;
        }
        PullSpec spec = new PullSpec(
                pull.group(),
                subscription,
                pull.queueId(),
                pull.queueOffset(),
                pull.maxMessages(),
                pull.maxBytes(),
                pull.commitOffset(),
                pull.holdMillis());
        pulls.pull(session, spec, responder.oneWay() ? null : new PullResponder(responder));
    }

    /** The heartbeat's subscription, if the pull means that one. Its type wins, because the Go client labels every pull TAG. */
    private @Nullable Subscription subscriptionFromHeartbeat(PullRequest pull, Session session) {
        Subscription known = pulls.announcedSubscription(session, pull.group(), pull.topic());
        if (known == null) {
            return null;
        }
        String own = pull.expression();
        boolean meant = own == null ? known.version() >= pull.subscriptionVersion() : own.equals(known.expression());
        return meant ? known : null;
    }

    /** For a pull that arrives before its heartbeat, or from a client that sends none. Null if it must wait for one. */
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
        // The Java client labels its pulls correctly and filters by tag itself, so it need not wait 30 s for a
        // heartbeat.
        boolean filtersItself = !labelledSql
                && pulls.mayPullUnfiltered(request.session(), pull.group(), pull.topic())
                && ClientVersion.of(request.frame()).language().equals("JAVA");
        return filtersItself ? new Subscription(pull.topic(), Subscription.ALL, pull.expressionType(), 0) : null;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the wait ends by itself within a second
    private void awaitHeartbeat(PullRequest pull, Session session, Responder responder, int pausesLeft) {
        if (pausesLeft == 0) {
            throw new ProtocolException(
                    ResponseCode.SUBSCRIPTION_NOT_LATEST,
                    "no heartbeat on this connection has brought the pull's subscription");
        }
        RemotingConnection connection = responder.connection();
        Runnable tryAgain = () -> {
            try {
                serve(pull, subscriptionFromHeartbeat(pull, session), session, responder, pausesLeft - 1);
            } catch (RuntimeException e) {
                responder.fail(e);
            }
        };
        connection.addInFlight(WAITING_PULL_BYTES);
        connection
                .loop()
                .schedule(
                        () -> {
                            connection.removeInFlight(WAITING_PULL_BYTES);
                            connection.whenReady(tryAgain);
                        },
                        HEARTBEAT_PAUSE_NANOS);
    }

    private void checkSubscription(Request request) {
        pulls.checkFilter(request.principal(), SubscriptionJson.decodeCheck(request.jsonBody()));
        request.respond(Frame.success());
    }
}
