package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Checks that no two groups share retries, whatever their names. */
class RetrySeparationTest extends PopFixture {
    @Test
    void aPullGroupNamedLikeAnothersGroupAndTopicGetsOnlyItsOwnRetries() throws IOException {
        RawClient client = connect();
        fill(client, "eu", "popped");
        fill(client, TOPIC);
        join(client, "billing_eu", TOPIC);
        client.ok(sendBack(client.ok(send("pulled")), 1).field("group", "billing_eu"));
        awaitEnd(client, "%RETRY%billing_eu", 1);

        assertThat(bodiesOf(client.ok(pop(GROUP, "eu", 1, 0)))).containsExactly("popped");

        assertThat(bodiesOf(client.ok(pop(GROUP, "eu", LONG, WAIT)))).containsExactly("popped");
        assertThat(bodiesOf(client.ok(pull("billing_eu", "%RETRY%billing_eu", 0))))
                .containsExactly("pulled");
    }

    @Test
    void deletingOneOfTwoGroupsWithLikeNamesTakesOnlyItsRetriesAndLeases() throws IOException {
        RawClient client = connect();
        fill(client, "c", "of a_b");
        fill(client, "b_c", "of a");
        client.ok(pop("a_b", "c", 1, 0));
        client.ok(pop("a", "b_c", 1, 0));
        awaitEnd(client, "%RETRY%a_b+c", 1);
        awaitEnd(client, "%RETRY%a+b_c", 1);
        fill(client, "d", "in flight");
        Frame inFlight = client.ok(pop("a", "d", LONG, 0));

        client.ok(new DeleteGroupRequest("a", true).encode());
        client.ok(new TopicRequest("%RETRY%a_b_c").encode(RequestCode.DELETE_TOPIC));

        assertThat(endOf(client, "%RETRY%a+b_c")).isZero();
        client.refused(
                leaseIn(inFlight, "a", "d", PopSource.TOPIC, 0).encodeChange(1), ResponseCode.NO_MESSAGE, "run out");
        assertThat(bodiesOf(client.ok(pop("a_b", "c", LONG, 0)))).containsExactly("of a_b");
    }

    @Test
    void aGroupThatPopsAnothersRetryTopicRetriesInItsOwn() throws IOException {
        RawClient client = connect();
        fill(client, "%RETRY%other", "borrowed");

        client.ok(pop(GROUP, "%RETRY%other", 1, 0));

        assertThat(bodiesOf(client.ok(pop(GROUP, "%RETRY%other", LONG, WAIT)))).containsExactly("borrowed");
        assertThat(endOf(client, "%RETRY%other")).isEqualTo(1);
    }

    @Test
    void theLongestNamesAreRetriedUnderTheOriginalTopicAndCanBeAcknowledged() throws IOException {
        String group = "g".repeat(Names.MAX_GROUP_LENGTH);
        String topic = "t".repeat(Names.MAX_TOPIC_LENGTH);
        RawClient client = connect();
        fill(client, topic, "long");
        client.ok(pop(group, topic, 1, 0));
        Frame again = client.ok(pop(group, topic, LONG, WAIT));
        assertThat(records(again)).singleElement().returns(topic, RecordView::topic);
        client = restart();

        // As a client that does not know the marker, and so names the original topic.
        Frame extended =
                client.ok(leaseIn(again, group, topic, PopSource.RETRIES, 0).encodeChange(LONG));
        LeaseRequest lease = leaseIn(extended, group, Names.popRetryTopic(group, topic), PopSource.RETRIES, 0);
        client.ok(lease.encodeAck());

        client.refused(lease.encodeChange(1), ResponseCode.NO_MESSAGE, "acknowledged");
        String tooLong = Names.DEAD_LETTER_PREFIX + topic;
        fill(client, tooLong);
        client.refused(pop(group, tooLong, LONG, 0), ResponseCode.INVALID_PARAMETER, "too long");
    }
}
