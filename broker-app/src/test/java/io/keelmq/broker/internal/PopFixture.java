package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Builds requests for tests that pop as several groups, or both pop and pull. */
abstract class PopFixture extends BrokerFixture {
    static final long LONG = 60_000;
    static final long WAIT = 15_000;

    static Frame pop(String group, String topic, long invisibleMillis, long pollMillis) {
        return Frame.request(RequestCode.POP)
                .field("consumerGroup", group)
                .field("topic", topic)
                .field("queueId", -1)
                .field("maxMsgNums", 32)
                .field("invisibleTime", invisibleMillis)
                .field("pollTime", pollMillis)
                .field("initMode", 0);
    }

    /** For a message of queue 0 of {@code holder}. */
    static LeaseRequest leaseIn(Frame popped, String group, String holder, PopSource source, long offset) {
        PopHandle handle = new PopHandle(
                offset,
                popped.int64("popTime"),
                LONG,
                popped.int32("reviveQid") == PopHandle.ORDERED,
                source,
                "broker-a",
                0,
                offset);
        return new LeaseRequest(group, holder, 0, offset, handle.encode());
    }

    /** Creates a topic of one queue, and sends each body with itself as its id. */
    static void fill(RawClient client, String topic, String... bodies) throws IOException {
        client.ok(PutTopicRequest.of(topic, 1, "").encode());
        for (String body : bodies) {
            client.ok(send(topic, 0, "UNIQ_KEY\1" + body, body.getBytes(UTF_8)));
        }
        client.ok(new QueueRequest(topic, 0).encode(RequestCode.MAX_OFFSET));
    }

    /** As a push consumer, which subscribes to its retry topic too. */
    static void join(RawClient client, String group, String topic) throws IOException {
        List<Subscription> subscriptions = Stream.of(topic, Names.RETRY_PREFIX + group)
                .map(name -> new Subscription(name, "*", Subscription.TAG, 1))
                .toList();
        client.ok(new Heartbeat("c", List.of(), List.of(new Heartbeat.ConsumerData(group, true, false, subscriptions)))
                .encode());
    }

    static Frame pull(String group, String topic, long offset) {
        return PullRequest.of(group, topic, 0, offset, 32, 0, "*").encode();
    }

    static void awaitEnd(RawClient client, String topic, long end) {
        await().pollInterval(Duration.ofMillis(10)).until(() -> endOf(client, topic) == end);
    }

    static long committed(RawClient client, String group, String topic) throws IOException {
        return OffsetResponse.decode(client.ok(new QueryOffsetRequest(group, topic, 0, false).encode()))
                .offset();
    }

    static List<String> bodiesOf(Frame response) {
        return bodies(records(response));
    }
}
