package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupsTest extends BrokerFixture {
    private static Frame heartbeat(String clientId) {
        Subscription subscription = new Subscription(TOPIC, "*", Subscription.TAG, 1);
        return new Heartbeat(
                        clientId,
                        List.of(),
                        List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of(subscription))))
                .encode();
    }

    private RawClient join(String clientId) throws IOException {
        RawClient client = connect();
        client.ok(heartbeat(clientId));
        awaitNotice(client);
        return client;
    }

    private static void awaitNotice(RawClient client) throws IOException {
        Frame notice = client.next(frame -> !frame.isResponse());
        assertThat(notice.code()).isEqualTo(RequestCode.MEMBERS_CHANGED);
        assertThat(notice.isOneWay()).isTrue();
        assertThat(ConsumerGroupRequest.decode(notice).group()).isEqualTo(GROUP);
    }

    private static List<String> members(RawClient client) throws IOException {
        return NameList.CLIENT_IDS.decode(client.ok(new ConsumerGroupRequest(GROUP).encode(RequestCode.GROUP_MEMBERS))
                .body());
    }

    @Test
    void aFirstHeartbeatCreatesTheGroupAndItsRetryTopic() throws IOException {
        RawClient client = join("a");

        client.ok(new TopicRequest("%RETRY%billing").encode(RequestCode.ROUTE));
        assertThat(ConfigTable.GROUPS.decode(
                        client.ok(Frame.request(RequestCode.ALL_GROUPS)).body()))
                .containsOnlyKeys(GROUP);
    }

    @Test
    void membersHearOfEveryJoinAndLeave() throws IOException {
        RawClient staying = join("a");
        RawClient crashing = join("b");
        awaitNotice(staying);
        join("c");
        awaitNotice(staying);
        assertThat(members(staying)).containsExactly("a", "b", "c");

        crashing.close();
        awaitNotice(staying);
        assertThat(members(staying)).containsExactly("a", "c");
        connect(broker().vipAddress()).ok(new UnregisterRequest("c", GROUP, null).encode());
        awaitNotice(staying);
        assertThat(members(staying)).containsExactly("a");
        staying.ok(new UnregisterRequest("a", GROUP, null).encode());
        staying.refused(new ConsumerGroupRequest(GROUP).encode(RequestCode.GROUP_MEMBERS), 1, "no members");
    }

    @Test
    void aClientThatReconnectsCountsOnceAndStaysWhenItsOldConnectionCloses() throws IOException {
        RawClient old = join("a");
        RawClient current = join("a");
        assertThat(members(current)).containsExactly("a");

        old.close();
        awaitNotice(current);

        assertThat(members(current)).containsExactly("a");
    }

    @Test
    void silenceEndsAMembershipAndAConnection() throws IOException {
        RawClient beating = join("a");
        RawClient busyWithoutHeartbeat = join("b");
        RawClient silent = connect();
        silent.responsesSoFar();
        awaitNotice(beating);

        time.advance(Duration.ofSeconds(119));
        beating.ok(heartbeat("a"));
        assertThat(members(busyWithoutHeartbeat)).containsExactly("a", "b");
        time.advance(Duration.ofSeconds(1));

        awaitNotice(beating);
        silent.awaitClosedByBroker();
        assertThat(members(busyWithoutHeartbeat)).containsExactly("a");
    }

    @Test
    void withoutAutoCreationAGroupMustBeCreatedFirst() throws IOException {
        start(config(false, 6, FlushMode.ASYNC_FLUSH));
        RawClient client = connectWithTopic(1);
        client.ok(heartbeat("a"));
        client.refused(pull(0, 0, "*"), 26, "autoCreateSubscriptionGroup is false");
        client.refused(
                new ConsumerGroupRequest(GROUP).encode(RequestCode.GROUP_MEMBERS),
                26,
                "autoCreateSubscriptionGroup is false");
        assertThat(client.call(pull(0, 0, "*").field("consumerGroup", "TOOLS_CONSUMER"))
                        .code())
                .isEqualTo(ResponseCode.PULL_AT_END);

        client.ok(putGroup("{'groupName':'billing','retryMaxTimes':3}"));
        assertThat(client.ok(new GroupConfigRequest(GROUP).encode()).body())
                .asString(UTF_8)
                .contains("\"retryMaxTimes\":3");
        assertThat(client.call(pull(0, 0, "*")).code()).isEqualTo(ResponseCode.PULL_AT_END);

        client.ok(new DeleteGroupRequest(GROUP, true).encode());
        client.refused(new GroupConfigRequest(GROUP).encode(), 26, "does not exist");
        client.refused(putGroup("{'groupName':'a.b'}"), 29, "U+002E");
        client.refused(putGroup("{'groupName':'g','consumeEnable':'maybe'}"), 1, "consumeEnable");
        client.refused(putGroup("{'groupName':'g','retryQueueNums':-1}"), 29, "retryQueueNums");
    }

    private static Frame putGroup(String json) {
        return Frame.request(RequestCode.PUT_GROUP).body(json.replace('\'', '"').getBytes(UTF_8));
    }

    private static Frame locks(int code, String group, String clientId, int... queueIds) {
        return new QueueLockRequest(
                        group,
                        clientId,
                        Arrays.stream(queueIds)
                                .mapToObj(id -> new MessageQueue(TOPIC, "broker-a", id))
                                .toList())
                .encode(code);
    }

    private List<Integer> lock(String group, String clientId, int... queueIds) throws IOException {
        try (RawClient client = connect()) {
            return LockedQueues.decode(client.ok(locks(RequestCode.LOCK_QUEUES, group, clientId, queueIds))
                            .body())
                    .queues()
                    .stream()
                    .map(MessageQueue::queueId)
                    .toList();
        }
    }

    @Test
    void aLockBelongsToOneMemberUntilItIsFreedOrRunsOut() throws IOException {
        assertThat(lock(GROUP, "a", 0, 1, 2)).containsExactly(0, 1, 2);
        assertThat(lock("shipping", "b", 0)).containsExactly(0);
        connect().ok(locks(RequestCode.UNLOCK_QUEUES, GROUP, "b", 0));
        connect().ok(locks(RequestCode.UNLOCK_QUEUES, GROUP, "a", 2));
        assertThat(lock(GROUP, "b", 0, 1, 2, 3)).containsExactly(2, 3);

        time.advance(Duration.ofSeconds(59));
        assertThat(lock(GROUP, "a", 0)).containsExactly(0);
        assertThat(lock(GROUP, "b", 0, 1)).isEmpty();
        time.advance(Duration.ofSeconds(1));

        assertThat(lock(GROUP, "b", 0, 1)).containsExactly(1);
    }
}
