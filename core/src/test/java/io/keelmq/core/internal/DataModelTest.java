package io.keelmq.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.QueueLockSpec;
import io.keelmq.core.internal.groups.QueueName;
import io.keelmq.core.internal.offsets.ConsumerOffsetService;
import io.keelmq.core.internal.pop.PoppedMessages;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.Session;
import io.keelmq.message.internal.Header;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that the core carries what Kafka, AMQP and gRPC clients send, although no front end offers it yet. */
class DataModelTest extends CoreFixture {
    private static final byte[] SEPARATORS = {0, 1, 2, (byte) 0xFF};

    static Stream<String> names() {
        return Stream.of("orders.eu.v1", "..", "a/b@c+d \1\2", "n".repeat(255), "é".repeat(127) + "x");
    }

    @Test
    void emptyAndNullBodiesAndBinaryKeysAndHeadersComeBackExactly() throws IOException {
        List<Header> headers = List.of(
                new Header(SEPARATORS, SEPARATORS),
                new Header(SEPARATORS, new byte[0]),
                new Header(new byte[] {'h'}, null));
        send(as("admin"), "orders", message("").key(SEPARATORS).headers(headers));
        send(as("admin"), "orders", new MessageDraft().nullBody().key(new byte[0]));
        restart();

        RecordView empty = pull("billing", "orders", 0);
        RecordView tombstone = pull("billing", "orders", 1);

        assertThat(empty.body()).isEmpty();
        assertThat(empty.hasNullBody()).isFalse();
        assertThat(empty.key()).isEqualTo(SEPARATORS);
        assertThat(empty.headers()).isEqualTo(headers);
        assertThat(tombstone.hasNullBody()).isTrue();
        assertThat(tombstone.key()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("names")
    void anyNameOfUpTo255BytesServesAsATopicAndAGroup(String name) throws IOException {
        Stored stored = send(as("admin"), name, message("m"));
        assertThat(pull(name, name, 0).topic()).isEqualTo(name);
        join(services.consumerOffsets().commit(as("admin"), name, name, 0, 1, true));
        assertThat(join(services.retries().sendBack(as("admin"), name, stored.commitLogOffset(), -1, null)))
                .isTrue();
        restart();

        assertThat(services.consumerOffsets()
                        .committed(as("admin"), name, name, 0, ConsumerOffsetService.IfUncommitted.NONE))
                .hasValue(1);
        JSONObject letters = JSON.parseObject(
                join(services.admin().call(as("admin").principal(), "dead-letters", Map.of("group", name))));
        assertThat(letters.getJSONArray("letters").getJSONObject(0).getString("origin"))
                .isEqualTo(name);
    }

    @ParameterizedTest
    @MethodSource("names")
    void anExpiredLeaseReturnsItsMessageUnderAnyName(String name) {
        send(as("admin"), name, message("m"));
        assertThat(pop(name, name, 0).queues()).singleElement().matches(queue -> !queue.retry());

        assertThat(pop(name, name, 60_000).queues()).singleElement().matches(PoppedMessages.FromQueue::retry);
    }

    @Test
    void aLongerNameIsRefused() {
        assertRefused(() -> send(as("admin"), "é".repeat(128), message("m")), Status.INVALID_ARGUMENT);
    }

    @Test
    void aStricterProtocolCannotCreateSuchATopicButMaySendToIt() {
        try (TestConnection strict = new TestConnection(NameRule.ROCKETMQ)) {
            Session session = new Session(as("admin").principal(), strict);
            assertRefused(() -> send(session, "orders.eu", message("m")), Status.INVALID_ARGUMENT);

            send(as("admin"), "orders.eu", message("m"));

            assertThat(send(session, "orders.eu", message("m")).queueOffset()).isEqualTo(1);
        }
    }

    @Test
    void aStricterProtocolMayLockTheQueuesOfSuchATopicOnceItExists() {
        send(as("admin"), "orders.eu", message("m"));
        QueueName existing = new QueueName("orders.eu", "broker", 0);
        QueueLockSpec both = new QueueLockSpec(
                "billing", "client", List.of(existing, new QueueName("orders.us", "broker", 0)), false);
        try (TestConnection strict = new TestConnection(NameRule.ROCKETMQ)) {
            Session session = new Session(as("admin").principal(), strict);

            assertThat(join(services.membership().lock(session, both))).containsExactly(existing);
        }
    }
}
