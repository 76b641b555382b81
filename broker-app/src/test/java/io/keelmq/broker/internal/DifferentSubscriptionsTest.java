package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests groups whose members subscribe differently, as in a rolling deploy. A message's body is its tag. */
class DifferentSubscriptionsTest extends BrokerFixture {
    private RawClient old;
    private RawClient updated;

    private void join(String oldTags, String newTags) throws IOException {
        old = connectWithTopic(1);
        updated = connect();
        old.ok(member("old", oldTags));
        updated.ok(member("new", newTags));
        old.ok(commit(0));
    }

    private void store(String... tags) throws IOException {
        for (String tag : tags) {
            old.ok(tagged(tag));
        }
        assertThat(maxOffset(old)).isPositive();
    }

    /** The bodies, and after an arrow the next offset. */
    private static String read(RawClient member, long offset) throws IOException {
        Frame response = member.call(
                new PullRequest(GROUP, TOPIC, 0, offset, 32, 0, PullRequest.NO_COMMIT, 0, null, Subscription.TAG, 1)
                        .encode());
        return bodies(records(response)) + " -> "
                + PullResponse.decode(response).nextOffset();
    }

    private static long committed(RawClient client) throws IOException {
        return client.ok(new QueryOffsetRequest(GROUP, TOPIC, 0, false).encode())
                .int64("offset");
    }

    private static List<String> membersSeenBy(RawClient client) throws IOException {
        return NameList.CLIENT_IDS.decode(client.ok(new ConsumerGroupRequest(GROUP).encode(RequestCode.GROUP_MEMBERS))
                .body());
    }

    private static List<MessageQueue> lock(RawClient client, String clientId) throws IOException {
        return LockedQueues.decode(client.ok(
                                new QueueLockRequest(GROUP, clientId, List.of(new MessageQueue(TOPIC, "broker-a", 0)))
                                        .encode(RequestCode.LOCK_QUEUES))
                        .body())
                .queues();
    }

    @Test
    void eachMessageGoesToOneMemberThatWantsIt() throws IOException {
        join("paid", "paid || refunded");
        store("paid", "refunded", "nobody", "paid");
        RawClient operator = connect();
        assertThat(List.of(membersSeenBy(old), membersSeenBy(updated), membersSeenBy(operator)))
                .containsExactly(List.of("old"), List.of("new"), List.of("new", "old"));

        assertThat(read(old, 0)).as("the other has not begun").isEqualTo("[paid] -> 1");
        assertThat(read(updated, 0)).as("the first is in flight").isEqualTo("[] -> 0");
        assertThat(read(old, 1)).isEqualTo("[paid] -> 4");
        old.ok(commit(4));
        assertThat(List.of(committed(old), committed(updated), committed(operator)))
                .containsExactly(4L, 0L, 0L);

        assertThat(read(updated, 0)).isEqualTo("[refunded] -> 4");
        updated.ok(commit(4));
        assertThat(committed(operator)).isEqualTo(4);
        assertThat(endOf(old, "%DLQ%" + GROUP)).isZero();
    }

    @Test
    void whatAMemberLeavesUncommittedGoesToTheOtherAndNothingElse() throws IOException {
        join("paid", "paid || refunded");
        assertThat(read(updated, 0)).isEqualTo("[] -> 0");
        store("paid", "refunded", "paid");
        assertThat(read(old, 0)).isEqualTo("[paid, paid] -> 3");
        old.ok(commit(1));

        old.ok(new UnregisterRequest("old", GROUP, null).encode());

        assertThat(read(updated, 0)).isEqualTo("[refunded, paid] -> 3");
    }

    @Test
    void aPullThatWasHeldBeforeTheOtherJoinedDoesNotPassItsMessages() throws IOException {
        old = connectWithTopic(1);
        old.ok(member("old", "paid"));
        Frame held = old.start(pull(0, 15_000, "paid"));
        assertThat(old.responsesSoFar()).isEmpty();
        connect().ok(member("new", "refunded"));

        store("refunded", "paid");

        assertThat(PullResponse.decode(old.responseTo(held)).nextOffset()).isZero();
    }

    @Test
    void aMemberThatHasAskedWhereToBeginRepeatsNothing() throws IOException {
        join("paid", "paid || refunded");
        store("paid");
        assertThat(committed(updated)).isZero();
        assertThat(read(old, 0)).isEqualTo("[paid] -> 1");
        old.ok(commit(1));

        assertThat(read(updated, 0)).isEqualTo("[] -> 1");
    }

    @Test
    void aJavaPullWhoseVersionIsAheadOfItsHeartbeatIsServed() throws IOException {
        join("paid", "refunded");
        store("paid");

        Frame pull = new PullRequest(GROUP, TOPIC, 0, 0, 32, 0, PullRequest.NO_COMMIT, 0, null, Subscription.TAG, 2)
                .encode();

        assertThat(bodies(records(old.ok(pull)))).containsExactly("paid");
    }

    @Test
    void theOffsetMovesOnWhenTheSlowerMemberLeaves() throws IOException {
        join("paid", "refunded");
        assertThat(read(updated, 0)).isEqualTo("[] -> 0");
        store("refunded", "paid");
        assertThat(read(old, 0)).isEqualTo("[paid] -> 2");
        old.ok(commit(2));
        RawClient operator = connect();
        assertThat(committed(operator)).isZero();

        updated.close();

        await().until(() -> committed(operator) == 2);
    }

    @Test
    void aResetReachesBoth() throws IOException {
        join("paid", "refunded");
        assertThat(committed(updated)).isZero();
        store("paid", "refunded");
        assertThat(List.of(read(old, 0), read(updated, 0))).containsExactly("[paid] -> 2", "[refunded] -> 2");
        old.ok(commit(2));
        updated.ok(commit(2));

        connect()
                .ok(Frame.request(RequestCode.RESET_OFFSETS)
                        .field("group", GROUP)
                        .field("topic", TOPIC)
                        .field("timestamp", 0));

        for (RawClient member : List.of(old, updated)) {
            assertThat(read(member, 2)).isEqualTo("[] -> 0");
            assertThat(read(member, 0)).startsWith(member.equals(old) ? "[paid]" : "[refunded]");
        }
    }

    @Test
    void aPullAheadOfItsHeartbeatDoesNotPassAMembersMessages() throws IOException {
        old = connectWithTopic(1);
        updated = connect();
        updated.ok(member("new", "paid || refunded"));
        store("paid", "nobody", "refunded", "paid");

        assertThat(PullResponse.decode(old.call(pull(0, 0, "paid"))).nextOffset())
                .isEqualTo(2);

        updated.ok(commit(4));
        assertThat(PullResponse.decode(old.call(pull(2, 0, "paid"))).nextOffset())
                .isEqualTo(4);
    }

    @Test
    void aMemberThatDoesNotPullHoldsUpNothingButWhatItHasInFlight() throws IOException {
        join("paid", "paid || refunded");
        store("paid");
        assertThat(read(old, 0)).isEqualTo("[paid] -> 1");
        store("paid");

        time.advance(Duration.ofSeconds(3));
        assertThat(read(updated, 0)).isEqualTo("[] -> 0");
        old.ok(commit(1));
        assertThat(read(updated, 0)).isEqualTo("[] -> 1");

        time.advance(Duration.ofSeconds(3));
        assertThat(read(updated, 1)).isEqualTo("[paid] -> 2");
    }

    @Test
    void aMemberThatKeepsToOtherQueuesGetsItsMessagesThroughTheRetryTopic() throws IOException {
        String retries = Names.RETRY_PREFIX + GROUP;
        join("paid", "paid || refunded");
        List<Subscription> withRetries = List.of(
                new Subscription(TOPIC, "paid || refunded", Subscription.TAG, 1),
                new Subscription(retries, Subscription.ALL, Subscription.TAG, 1));
        store("refunded", "nobody", "paid", "refunded");
        assertThat(read(old, 0)).isEqualTo("[] -> 0");
        time.advance(Duration.ofSeconds(3));
        assertThat(read(old, 0)).as("nobody would read a copy").isEqualTo("[] -> 0");

        updated.ok(new Heartbeat("new", List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, false, withRetries)))
                .encode());
        assertThat(read(old, 0)).as("it may be on its way").isEqualTo("[] -> 0");
        time.advance(Duration.ofSeconds(3));
        assertThat(read(old, 0)).isEqualTo("[paid] -> 4");

        await().until(() -> endOf(old, retries) == 2);
        List<RecordView> copies = records(
                updated.ok(PullRequest.of(GROUP, retries, 0, 0, 32, 0, "*").encode()));
        assertThat(bodies(copies)).containsExactly("refunded", "refunded");
        assertThat(copies).allSatisfy(copy -> {
            assertThat(copy.reconsumeTimes()).isZero();
            assertThat(copy.properties().value(MessageProperties.RETRY_TOPIC)).isEqualTo(TOPIC);
        });
    }

    @Test
    void orderedMembersTakeTurns() throws IOException {
        join("paid", "refunded");
        assertThat(List.of(lock(old, "old"), lock(updated, "new"))).allMatch(held -> held.size() == 1);
        RawClient second = connect();
        second.ok(member("second", "paid"));
        assertThat(lock(second, "second")).isEmpty();
        store("paid", "refunded", "paid");

        assertThat(read(updated, 0)).isEqualTo("[] -> 0");
        assertThat(read(old, 0)).isEqualTo("[paid] -> 1");
        assertThat(read(updated, 0)).isEqualTo("[] -> 0");
        old.ok(commit(1));
        assertThat(read(updated, 0)).isEqualTo("[refunded] -> 2");
        assertThat(read(old, 1)).isEqualTo("[] -> 1");
        updated.ok(commit(2));
        assertThat(read(old, 1)).isEqualTo("[paid] -> 3");
    }

    private static List<String> pop(RawClient client, String tags, boolean ordered) throws IOException {
        Subscription subscription = new Subscription(TOPIC, tags, Subscription.TAG, 0);
        return bodies(records(
                client.call(new PopRequest(GROUP, subscription, -1, 32, 60_000, 0, true, ordered, "").encode(0))));
    }

    @Test
    void pullConsumersDivideTheRetriesThatPopHasLeft() throws IOException {
        String retries = Names.popRetryTopic(GROUP, TOPIC);
        old = connectWithTopic(1);
        updated = connect();
        store("paid", "refunded");
        old.ok(new PopRequest(GROUP, new Subscription(TOPIC, "*", Subscription.TAG, 0), -1, 32, 1, 0, true, false, "")
                .encode(0));
        await().until(() -> endOf(old, retries) == 2);
        Map<String, RawClient> members = Map.of("paid", old, "refunded", updated);
        for (Map.Entry<String, RawClient> member : members.entrySet()) {
            List<Subscription> wanted = List.of(new Subscription(TOPIC, member.getKey(), Subscription.TAG, 1));
            member.getValue()
                    .ok(new Heartbeat(
                                    member.getKey(),
                                    List.of(),
                                    List.of(new Heartbeat.ConsumerData(GROUP, false, false, wanted)))
                            .encode());
        }
        old.ok(new QueryOffsetRequest(GROUP, retries, 0, true).encode());
        updated.ok(new QueryOffsetRequest(GROUP, retries, 0, true).encode());

        for (Map.Entry<String, RawClient> member : members.entrySet()) {
            Frame response = member.getValue()
                    .ok(PullRequest.of(GROUP, retries, 0, 0, 32, 0, "*").encode());
            assertThat(bodies(records(response))).containsExactly(member.getKey());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPopLeavesAMessageToTheMemberThatWantsIt(boolean ordered) throws IOException {
        old = connectWithTopic(1);
        updated = connect();
        assertThat(pop(updated, "paid || refunded", ordered)).isEmpty();
        store("nobody", "refunded", "paid");

        assertThat(pop(old, "paid", ordered)).isEmpty();
        assertThat(pop(updated, "paid || refunded", ordered)).containsExactly("refunded", "paid");
    }
}
