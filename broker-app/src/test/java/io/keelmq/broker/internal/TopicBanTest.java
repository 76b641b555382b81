package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.state.GroupConfig;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TopicBanTest extends BrokerFixture {
    private static Frame ban() {
        return Frame.request(RequestCode.GROUP_FORBIDDEN).field("group", GROUP).field("topic", TOPIC);
    }

    private static Frame pop() {
        return Frame.request(RequestCode.POP)
                .field("consumerGroup", GROUP)
                .field("topic", TOPIC)
                .field("queueId", 0)
                .field("maxMsgNums", 1)
                .field("invisibleTime", 60_000)
                .field("pollTime", 0)
                .field("bornTime", 0)
                .field("initMode", 0);
    }

    @Test
    void aBannedGroupNeitherPullsNorPopsUntilTheBanIsLifted() throws IOException {
        RawClient client = connectWithTopic(1);
        Frame putGroup = Frame.request(RequestCode.PUT_GROUP)
                .body(GroupConfig.of(GROUP).toString().getBytes(UTF_8));
        client.ok(putGroup);
        client.ok(send("secret"));
        client.ok(ban().field("readable", "false"));

        client = restart();
        client.ok(Frame.request(RequestCode.PUT_GROUP).body(putGroup.body()));

        client.refused(pull(0, 0, "*"), ResponseCode.NO_PERMISSION, "forbidden to consume the topic orders");
        client.refused(pop(), ResponseCode.NO_PERMISSION, "forbidden to consume the topic orders");
        assertThat(body(awaitMessage(client, TOPIC, 0))).as("for another group").isEqualTo("secret");
        assertThat(new String(client.ok(ban()).body(), UTF_8)).contains("\"readable\":false");
        assertThat(new String(client.ok(Frame.request(RequestCode.ALL_GROUPS)).body(), UTF_8))
                .contains("\"forbiddenTable\":{\"billing\":{\"orders\":4}}");

        client.ok(ban().field("readable", "true"));
        assertThat(bodies(records(client.ok(pop())))).containsExactly("secret");
    }
}
