package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that each limit allows what is within it, and names its setting when it refuses. */
class LimitsTest extends BrokerFixture {
    private static Frame ping() {
        return Frame.request(RequestCode.CLUSTER_INFO);
    }

    @Test
    void framesHeadersAndNesting() throws IOException {
        startWith("maxFrameSize=8K", "maxHeaderSize=2K", "maxJsonDepth=8");
        RawClient client = connectWithTopic(1);
        client.ok(send(TOPIC, 0, "a\1" + "b".repeat(1500), new byte[6000]));
        String nested = "{\"code\":106,\"clientID\":\"c\",\"a\":%s}";
        client.ok(Frame.request(RequestCode.HEARTBEAT)
                .body(nested.formatted("[".repeat(7) + "]".repeat(7)).getBytes(UTF_8)));
        byte[] tooDeep = nested.formatted("[".repeat(8) + "]".repeat(8)).getBytes(UTF_8);
        client.refused(Frame.request(RequestCode.HEARTBEAT).body(tooDeep), ResponseCode.SYSTEM_ERROR, "maxJsonDepth");

        Map<String, byte[]> starts = Map.of(
                "maxFrameSize is 8192", new ByteSink().int32(8189).int32(100).toArray(),
                "maxHeaderSize is 2048", new ByteSink().int32(4000).int32(2049).toArray(),
                "maxJsonDepth",
                        new ByteSink()
                                .int32(4 + tooDeep.length)
                                .int32(tooDeep.length)
                                .put(tooDeep)
                                .toArray());
        for (Map.Entry<String, byte[]> start : starts.entrySet()) {
            RawClient offender = connect();
            offender.write(start.getValue());
            assertThat(offender.awaitDisconnect()).contains(start.getKey());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxConnections", "maxConnectionsPerAddress"})
    void aConnectionTooManyIsToldSoAndALeavingOneMakesRoom(String setting) throws IOException {
        startWith(setting + "=2");
        RawClient first = connect();
        first.ok(ping());
        connect().ok(ping());

        RawClient third = connect();
        third.refused(ping(), ResponseCode.SYSTEM_BUSY, setting + " is 2");
        third.awaitClosedByBroker();

        first.close();
        await().until(() -> connect().call(ping()).code() == 0);
    }

    @Test
    void silentConnectionsKeepNobodyOut() throws IOException {
        startWith("maxConnections=2");
        RawClient working = connectWithTopic(1);
        RawClient oldest = connect();
        for (int i = 0; i < 100; i++) {
            connect();
        }
        oldest.awaitClosedByBroker();
        connect().ok(send("new"));
        working.ok(send("old"));
    }

    @Test
    void idleAndDribblingConnectionsGoWhileABusyOneStays() throws IOException {
        startWith("serverChannelMaxIdleTimeSeconds=20", "frameTimeoutSeconds=10");
        RawClient busy = connectWithTopic(1);
        RawClient idle = connect();
        RawClient dribbling = connect();
        idle.ok(ping());
        byte[] frame = FrameWriter.encode(send("slow"), HeaderEncoding.JSON);
        busy.write(Arrays.copyOf(frame, 10));
        for (int at = 0; at < 4; at++) {
            dribbling.write(new byte[] {frame[at]});
            // It is always in the middle of a frame, but never of the same.
            busy.write(new ByteSink()
                    .put(frame, 10, frame.length)
                    .put(frame, 0, 10)
                    .toArray());
            busy.next(Frame::isResponse);
            time.advance(Duration.ofSeconds(4));
        }
        assertThat(dribbling.awaitDisconnect()).contains("frameTimeoutSeconds is 10");
        time.advance(Duration.ofSeconds(4));
        idle.awaitClosedByBroker();
        busy.write(Arrays.copyOfRange(frame, 10, frame.length));
        assertThat(maxOffset(busy)).isEqualTo(5);
    }

    @Test
    void manySmallUnfinishedFramesAreShedOldestFirst() throws IOException {
        startWith("maxUnfinishedBytes=256K", "maxMessageSize=64K");
        RawClient client = connectWithTopic(1);
        byte[] part = Arrays.copyOf(FrameWriter.encode(send(TOPIC, 0, "", new byte[8000]), HeaderEncoding.JSON), 8000);
        RawClient oldest = connect();
        oldest.write(part);
        for (int i = 0; i < 700; i++) {
            client.ok(send("meanwhile"));
            time.advance(Duration.ofMillis(1));
            connect().write(part);
        }
        assertThat(oldest.awaitDisconnect()).contains("maxUnfinishedBytes");
    }

    @Test
    void readersThatStallWhileMemoryIsShortGo() throws IOException {
        startWith("maxUnsentBytes=256K");
        RawClient client = connectWithTopic(2);
        client.ok(send(TOPIC, 1, "", new byte[4 << 20]));
        client.ok(batch(numbered(1000).toArray(String[]::new)));
        maxOffset(client);
        RawClient deaf = connect();
        deaf.write(Stream.generate(() -> pull(0, 0, "*").field("queueId", 1))
                .limit(9)
                .toList());
        await().until(() -> records(client.ok(pull(0, 0, "*"))).size() < 1000);

        time.advance(Duration.ofSeconds(6));

        await().until(() -> records(client.ok(pull(0, 0, "*"))).size() == 1000);
        deaf.awaitClosedByBroker();
    }

    @Test
    void thoseWhoHoldFewPullsAreServedWhenOthersHoldAll() throws IOException {
        startWith("maxHeldPulls=1024", "maxHeldPullsPerConnection=600");
        RawClient first = connectWithTopic(1);
        RawClient second = connect();
        first.write(Stream.generate(() -> pull(0, 60_000, "*")).limit(600).toList());
        first.refused(pull(0, 60_000, "*"), ResponseCode.SYSTEM_BUSY, "maxHeldPullsPerConnection 600");
        second.refused(pull(0, 60_000, "a || ".repeat(3200)), ResponseCode.SYSTEM_BUSY, "maxHeldPulls is 1024");
        second.write(Stream.generate(() -> pull(0, 60_000, "*")).limit(424).toList());
        assertThat(second.responsesSoFar()).isEmpty();
        second.refused(
                new PopRequest(
                                GROUP,
                                new Subscription(TOPIC, "*", Subscription.TAG, 0),
                                -1,
                                1,
                                1000,
                                60_000,
                                true,
                                false,
                                "")
                        .encode(0),
                ResponseCode.SYSTEM_BUSY,
                "maxHeldPulls");

        RawClient modest = connect();
        Frame held = modest.start(pull(0, 60_000, "*"));
        assertThat(modest.responsesSoFar()).isEmpty();
        modest.ok(send("now"));
        assertThat(bodies(records(modest.responseTo(held)))).containsExactly("now");
    }

    @Test
    void subscriptionsAreBoundedAndGoWithTheirConnection() throws IOException {
        startWith("maxSubscriptionBytes=1M");
        RawClient greedy = connectWithTopic(1);
        String large = "t".repeat(300_000);
        greedy.ok(member("greedy", large));
        greedy.ok(member("greedy", large));
        RawClient second = connect();
        second.refused(member("second", large), ResponseCode.SYSTEM_BUSY, "maxSubscriptionBytes");
        second.ok(member("second", "*"));

        greedy.close();
        await().until(() -> second.call(member("second", large)).code() == 0);
    }

    @Test
    void topicsQueuesAndGroups() throws IOException {
        startWith("maxTopics=2", "maxQueues=10", "maxGroups=1");
        RawClient client = connectWithTopic(7);
        int refused = ResponseCode.NO_PERMISSION;
        client.refused(send("second", 0, "", new byte[1]), refused, "11 queues, and maxQueues is 10");
        client.refused(PutTopicRequest.of(TOPIC, 11, "").encode(), refused, "maxQueues");
        client.ok(PutTopicRequest.of(TOPIC, 1, "").encode());
        client.ok(send("second", 0, "", new byte[1]));
        client.refused(send("third", 0, "", new byte[1]), refused, "maxTopics is 2");
        client.refused(send("%RETRY%made-up", 0, "", new byte[1]), refused, "maxTopics");
        client.refused(PutTopicRequest.of("third", 1, "").encode(), refused, "maxTopics");
        client.ok(new TopicRequest("second").encode(RequestCode.DELETE_TOPIC));
        client.ok(PutTopicRequest.of("third", 9, "").encode());

        Frame sent = client.ok(send("fails"));
        client.ok(sendBack(sent, -1)); // the broker's own topics are never refused
        assertThat(endOf(client, "%DLQ%" + GROUP)).isEqualTo(1);
        client.refused(new GroupConfigRequest("another").encode(), refused, "maxGroups is 1");
        client.refused(
                Frame.request(RequestCode.PUT_GROUP).body("{\"groupName\":\"another\"}".getBytes(UTF_8)),
                refused,
                "maxGroups");
        client.ok(Frame.request(RequestCode.PUT_GROUP).body("{\"groupName\":\"billing\"}".getBytes(UTF_8)));
    }

    @Test
    void consumerOffsets() throws IOException {
        startWith("maxConsumerOffsets=1");
        RawClient client = connectWithTopic(2);
        client.ok(new GroupConfigRequest(GROUP).encode());
        client.ok(commit(0));

        client.refused(commit(0).field("queueId", 1), ResponseCode.NO_PERMISSION, "maxConsumerOffsets is 1");
        client.refused(
                new PullRequest(GROUP, TOPIC, 1, 0, 1, 0, 0, 0, "*", Subscription.TAG, 0).encode(),
                ResponseCode.NO_PERMISSION,
                "maxConsumerOffsets");
        client.ok(commit(1));
    }

    @Test
    void eachListenerSendsItsClientsToItsOwnAddress() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        startWith("advertisedAddress=inside.example:1", "extraListeners=127.0.0.1:" + port + "=outside.example:2");
        RawClient inside = connectWithTopic(1);
        RawClient outside = connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        Frame route = new TopicRequest(TOPIC).encode(RequestCode.ROUTE);

        assertThat(TopicRoute.decode(inside.ok(route).body()).brokers().get(0).master())
                .contains("inside.example:1");
        assertThat(TopicRoute.decode(outside.ok(route).body()).brokers().get(0).master())
                .contains("outside.example:2");
        assertThat(ClusterInfo.decode(outside.ok(ping()).body())
                        .brokers()
                        .get(0)
                        .master())
                .contains("outside.example:2");
        outside.ok(send("served"));
    }
}
