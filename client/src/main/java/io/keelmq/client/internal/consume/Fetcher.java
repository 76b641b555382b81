package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.consume.QueueBuffer.Fetch;
import io.keelmq.client.internal.pull.PullClient;
import io.keelmq.client.internal.pull.PullResult;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.PullRequest;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the pull requests that fill a consumer's prefetch buffers, and retries failed ones. */
@SuppressWarnings("FutureReturnValueIgnored") // the callback handles success and failure
final class Fetcher implements PrefetchBuffers.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);
    private static final long HOLD_MILLIS = 15_000;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** A replica set fails over within this time, so until then a pull that got no service is retried quickly. */
    private static final long FAILOVER_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long FAILOVER_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int MAX_PULL_MESSAGES = 1024;
    private static final int MAX_PULL_BYTES = 256 << 10;

    final PrefetchBuffers buffers;

    private final PullClient pullClient;
    private final NetworkThread thread;
    private final String group;
    private final CoordinatorSignal signal;
    private final ThrottledWarnings warnings;
    private final AtomicReference<@Nullable ClientException> lastError = new AtomicReference<>();

    /** When pulls began to fail; null after a response. */
    private volatile @Nullable Long failingSinceNanos;

    Fetcher(
            PullClient pullClient,
            NetworkThread thread,
            ConsumerSettings settings,
            int maxBatches,
            CoordinatorSignal signal,
            ThrottledWarnings warnings) {
        this.signal = signal;
        this.warnings = warnings;
        this.pullClient = pullClient;
        this.thread = thread;
        group = settings.group();
        buffers = new PrefetchBuffers(settings.prefetch(), maxBatches, this);
    }

    @Override
    public void fetch(Fetch fetch) {
        TopicQueue queue = fetch.buffer.queue;
        Subscription wanted = fetch.buffer.filter.toSubscription(queue.topic(), 0);
        PullRequest request = new PullRequest(
                group,
                queue.topic(),
                queue.id(),
                fetch.offset,
                Math.min(fetch.limit.messages(), MAX_PULL_MESSAGES),
                (int) Math.min(fetch.limit.bytes(), MAX_PULL_BYTES),
                PullRequest.NO_COMMIT,
                HOLD_MILLIS,
                wanted.expression(),
                wanted.expressionType(),
                0);
        pullClient.pull(queue, request).whenComplete((pulled, failure) -> {
            if (failure == null) {
                onResponse(fetch, pulled);
            } else {
                onFailure(fetch, Futures.causeOf(failure));
            }
        });
    }

    private void onResponse(Fetch fetch, PullResult pulled) {
        lastError.set(null);
        failingSinceNanos = null;
        if (pulled.moved()) {
            LOG.warn(
                    "Group {} continues at offset {} of {} instead of {}, which {}",
                    group,
                    pulled.nextOffset(),
                    fetch.buffer.id,
                    fetch.offset,
                    pulled.reset() ? "was reset by an operator" : "has expired, was purged or is past the end");
        }
        buffers.onFetched(fetch, pulled);
        if (pulled.withheld()) { // a member with another subscription may be waiting for this member's commit
            signal.requestCommit();
        }
    }

    private void onFailure(Fetch fetch, ClientException cause) {
        int code = cause instanceof ErrorResponseException refused ? refused.code() : -1;
        boolean gone = code == ResponseCode.NO_SUCH_TOPIC;
        if (!cause.isTemporary() && !gone && code != ResponseCode.INVALID_PARAMETER) {
            lastError.set(cause);
        }
        warnings.report(cause);
        signal.requestRebalanceThrottled();
        if (gone) { // a recreated topic has different offsets
            buffers.remove(fetch.buffer);
        } else {
            thread.schedule(() -> buffers.onFetched(fetch, null), retryNanos(cause));
        }
    }

    private long retryNanos(ClientException cause) {
        long nowNanos = System.nanoTime();
        long sinceNanos = Objects.requireNonNullElse(failingSinceNanos, nowNanos);
        failingSinceNanos = sinceNanos;
        return cause.isTemporary() && nowNanos - sinceNanos < FAILOVER_NANOS ? FAILOVER_RETRY_NANOS : RETRY_NANOS;
    }

    /** Returns and clears the last permanent pull error; null if a pull has succeeded since. */
    @Nullable
    ClientException takeError() {
        return lastError.getAndSet(null);
    }

    @Override
    public void drained() {
        signal.wake();
    }
}
