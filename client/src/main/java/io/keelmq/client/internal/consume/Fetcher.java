package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.RefusedException;
import io.keelmq.client.internal.consume.QueueFeed.Fetch;
import io.keelmq.client.internal.pull.Pulled;
import io.keelmq.client.internal.pull.Puller;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.PullRequest;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the pulls that feeds ask for, and repeats those that fail. */
@SuppressWarnings("FutureReturnValueIgnored") // the callback takes both outcomes
final class Fetcher implements Feeds.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);
    private static final long HOLD_MILLIS = 15_000;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_PULL_MESSAGES = 1024;
    private static final int MAX_PULL_BYTES = 256 << 10;

    final Feeds feeds;

    private final Puller puller;
    private final NetworkThread thread;
    private final String group;
    private final Alarm alarm;
    private final Warnings warnings;
    private final AtomicReference<@Nullable ClientException> refusal = new AtomicReference<>();

    Fetcher(
            Puller puller,
            NetworkThread thread,
            ConsumerSettings settings,
            int maxClaims,
            Alarm alarm,
            Warnings warnings) {
        this.alarm = alarm;
        this.warnings = warnings;
        this.puller = puller;
        this.thread = thread;
        group = settings.group();
        feeds = new Feeds(settings.prefetch(), maxClaims, this);
    }

    @Override
    public void fetch(Fetch fetch) {
        TopicQueue queue = fetch.feed.queue;
        Subscription wanted = fetch.feed.filter.toSubscription(queue.topic(), 0);
        PullRequest request = new PullRequest(
                group,
                queue.topic(),
                queue.id(),
                fetch.offset,
                Math.min(fetch.room.messages(), MAX_PULL_MESSAGES),
                (int) Math.min(fetch.room.bytes(), MAX_PULL_BYTES),
                PullRequest.NO_COMMIT,
                HOLD_MILLIS,
                wanted.expression(),
                wanted.expressionType(),
                0);
        puller.pull(queue, request).whenComplete((pulled, failure) -> {
            if (failure == null) {
                arrived(fetch, pulled);
            } else {
                failed(fetch, Futures.causeOf(failure));
            }
        });
    }

    private void arrived(Fetch fetch, Pulled pulled) {
        refusal.set(null);
        if (pulled.moved()) {
            LOG.warn(
                    "Group {} goes on at offset {} of {}, in place of {}, which {}",
                    group,
                    pulled.nextOffset(),
                    fetch.feed.id,
                    fetch.offset,
                    pulled.reset() ? "an operator has reset" : "has expired, was purged or lies past the end");
        }
        feeds.fetched(fetch, pulled);
        if (pulled.withheld()) { // the other member may in turn be waiting for this one's commit
            alarm.requestCommit();
        }
    }

    private void failed(Fetch fetch, ClientException cause) {
        int code = cause instanceof RefusedException refused ? refused.code() : -1;
        boolean gone = code == ResponseCode.NO_SUCH_TOPIC;
        if (!cause.isTemporary() && !gone && code != ResponseCode.INVALID_PARAMETER) {
            refusal.set(cause);
        }
        warnings.report(cause);
        alarm.ringOnce();
        if (gone) { // a new topic of this name has other offsets
            feeds.remove(fetch.feed);
        } else {
            thread.schedule(() -> feeds.fetched(fetch, null), RETRY_NANOS);
        }
    }

    /** What a broker has refused since the last call, unless a pull has succeeded since. */
    @Nullable
    ClientException takeRefusal() {
        return refusal.getAndSet(null);
    }

    @Override
    public void drained() {
        alarm.wake();
    }
}
