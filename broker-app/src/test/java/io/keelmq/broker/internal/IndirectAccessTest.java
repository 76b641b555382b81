package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the permissions of requests that reach a message without naming its topic. */
class IndirectAccessTest extends SecuredFixture {
    private static final int REFUSED = ResponseCode.NO_PERMISSION;

    private static Frame producer(String clientId) {
        return new Heartbeat(clientId, List.of("shop"), List.of()).encode();
    }

    private static List<Integer> pushesTo(RawClient client) throws IOException {
        client.ok(Frame.request(RequestCode.CLUSTER_INFO));
        return client.unclaimed().stream().map(Frame::code).toList();
    }

    @Test
    void aCheckBackGoesOnlyToAProducerThatMayPublishToItsTopic() throws IOException {
        startSecured("transactionTimeOut=50", "transactionCheckInterval=50");
        RawClient impostor = as("other");
        RawClient shop = as("shop");
        impostor.ok(producer("impostor"));
        shop.ok(producer("shop"));
        impostor.ok(new UnregisterRequest("shop", null, "shop").encode());

        shop.ok(sendWith("half", "TRAN_MSG=true", "PGROUP=shop"));
        for (int check = 0; check < 3; check++) {
            shop.next(frame -> !frame.isResponse() && frame.code() == RequestCode.CHECK_TRANSACTION);
        }
        assertThat(pushesTo(impostor)).isEmpty();
    }

    @Test
    void claimingAClientIdDoesNotWinItsReplies() throws IOException {
        startSecured();
        RawClient requester = as("shop");
        RawClient impostor = as("other");
        requester.ok(producer("asker"));
        impostor.ok(producer("asker"));

        as("everything")
                .start(new SendRequest(
                                "pricing",
                                "DefaultCluster_REPLY_TOPIC",
                                4,
                                0,
                                0,
                                1,
                                0,
                                "REPLY_TO_CLIENT\1asker",
                                0,
                                false)
                        .encode(RequestCode.SEND_REPLY, new byte[1]));

        requester.next(frame -> frame.code() == RequestCode.PUSH_REPLY);
        assertThat(pushesTo(impostor)).isEmpty();
    }

    @Test
    void aGroupNamedLikeAnothersPopRetriesDoesNotGetThem() throws IOException {
        startSecured();
        String retries = "%RETRY%billing+orders";
        RawClient billing = as("billing");
        as("shop").ok(send("private"));
        Frame pop = new PopRequest(
                        GROUP, new Subscription(TOPIC, "*", Subscription.TAG, 0), -1, 1, 1, 5000, true, false, "")
                .encode(System.currentTimeMillis());
        billing.ok(pop);
        await().until(() -> endOf(billing, retries) == 1);

        RawClient other = as("other");
        other.refused(PullRequest.of("other", retries, 0, 0, 1, 0, "*").encode(), REFUSED, "may not subscribe");
        other.refused(send(retries, 0, "", new byte[1]), REFUSED, "may not publish");
        Frame own = other.ok(send("other", 0, "", new byte[1]));
        other.ok(sendBack(own, 1).field("group", "billing_orders"));
        String itsRetries = "%RETRY%billing_orders";
        await().until(() -> endOf(other, itsRetries) == 1);
        Frame pull =
                PullRequest.of("billing_orders", itsRetries, 0, 0, 32, 0, "*").encode();
        assertThat(records(other.ok(pull))).singleElement().returns(1, RecordView::bodyBytes);
        billing.refused(PullRequest.of(GROUP, itsRetries, 0, 0, 1, 0, "*").encode(), REFUSED, "may not subscribe");
        assertThat(bodies(records(billing.ok(pop)))).containsExactly("private");
        billing.ok(new LeaseRequest(GROUP, itsRetries, 0, 0, "0 1 1 0 1 broker-a 0 0")
                .encodeAck()); // a handle of format 1
    }

    @Test
    void aTopicOfOnesOwnDoesNotCarryReplies() throws IOException {
        writeUsers(USERS.replace("publish = other", "publish = other*"));
        startSecured();
        as("shop").ok(producer("asker"));

        as("other")
                .refused(
                        new SendRequest("p", "other_REPLY_TOPIC", 4, 0, 0, 1, 0, "REPLY_TO_CLIENT\1asker", 0, false)
                                .encode(RequestCode.SEND_REPLY, new byte[1]),
                        REFUSED,
                        "DefaultCluster_REPLY_TOPIC");
    }

    @Test
    void aGroupPopsItsOwnDeadLettersAndAToolLeavesWithoutARefusal() throws IOException {
        startSecured();
        RawClient billing = as("billing");
        Frame sent = as("shop").ok(send("dead"));
        maxOffset(billing);
        billing.ok(sendBack(sent, -1));

        billing.ok(new PopRequest(
                        GROUP,
                        new Subscription("%DLQ%" + GROUP, "*", Subscription.TAG, 0),
                        -1,
                        1,
                        60_000,
                        5000,
                        true,
                        false,
                        "")
                .encode(0));
        billing.ok(new UnregisterRequest("tool", "TOOLS_CONSUMER", null).encode());
    }

    @Test
    void propertiesCannotSteerADelayedMessageIntoAnotherTopic() throws IOException {
        startSecured();
        RawClient other = as("other");

        other.ok(send("other", 0, "TIMER_DELAY_MS\00120\2" + "REAL_TOPIC\1orders\2".repeat(3), new byte[1]));

        await().until(() -> endOf(other, "other") == 1);
        assertThat(maxOffset(as("ops"))).isZero();
    }

    @Test
    void aWaitingMessageIsFoundByPositionAsItsTopicsWouldBe() throws IOException {
        startSecured();
        Frame delayed = new ViewMessageRequest(
                        "other", positionIn(as("shop").ok(sendWith("later", "TIMER_DELAY_SEC=600"))))
                .encode();
        Frame half = new ViewMessageRequest(
                        TOPIC, positionIn(as("shop").ok(sendWith("half", "TRAN_MSG=true", "PGROUP=shop"))))
                .encode();

        as("billing").ok(delayed);
        assertThat(as("other").call(delayed).remark()).contains("may not").doesNotContain(TOPIC);
        as("everything").refused(half, REFUSED, "may not");
        as("ops").ok(half);
    }

    @Test
    void aHeartbeatJoinsOnlyTheGroupsThatAreAllowed() throws IOException {
        startSecured();
        RawClient billing = as("billing");
        List<Heartbeat.ConsumerData> both = Stream.of("other", GROUP)
                .map(group -> new Heartbeat.ConsumerData(group, true, false, List.of()))
                .toList();

        billing.refused(new Heartbeat("c", List.of(), both).encode(), REFUSED, "may not use the group other");

        billing.ok(new ConsumerGroupRequest(GROUP).encode(RequestCode.GROUP_MEMBERS));
        as("ops")
                .refused(
                        new ConsumerGroupRequest("other").encode(RequestCode.GROUP_MEMBERS),
                        ResponseCode.SYSTEM_ERROR,
                        "no members");
    }

    @Test
    void whatIsCheckedIsWhatIsServed() throws IOException {
        startSecured();
        RawClient other = as("other");

        other.refused(send("a").field("topic", "other"), REFUSED, "topic orders");
        other.refused(
                new SendRequest("p", TOPIC, 4, 0, 0, 1, 0, "", 0, false)
                        .encode(RequestCode.SEND_LONG_NAMES, new byte[1])
                        .field("b", "other"),
                REFUSED,
                "topic orders");
        Frame signed = new RequestSigner("other", "other-secret").sign(send("other", 0, "", new byte[1]));
        connect().refused(signed.field("b", TOPIC), REFUSED, "secret is wrong");
        connect().refused(signed.field("b", "other").body(new byte[] {1}), REFUSED, "secret is wrong");
        connect().ok(signed.body(new byte[1]));
    }
}
