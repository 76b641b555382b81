package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("any-broker")
class AdminTest extends SdkFixture {
    @Test
    void aTopicIsCreatedChangedAndDeleted() {
        TopicSpec spec = TopicSpec.of(topic).queues(3).attribute("message.type", "NORMAL");
        admin().createTopic(spec);
        admin().createTopic(spec);
        assertThatThrownBy(() -> admin().createTopic(spec.queues(2))).hasMessageContaining("with other settings");

        admin().updateTopic(TopicSpec.of(topic).queues(5));

        assertThat(admin().topic(topic))
                .singleElement()
                .matches(spec.queues(5)::matches)
                .matches(info -> !info.isSystem());
        assertThat(admin().topics()).extracting(TopicInfo::name).contains(topic).isSorted();
        admin().deleteTopic(topic);
        assertThat(admin().topic(topic)).isEmpty();
        assertThatThrownBy(() -> admin().deleteTopic(topic)).hasMessage("topic " + topic + " does not exist");
    }

    @Test
    void aGroupIsCreatedJoinedAndDeleted() {
        createTopic(1);
        sendAll(numbers(0, 3));
        admin().createGroup(group);
        assertThat(admin().groups()).contains(group);
        assertThat(admin().members(group)).isEmpty();
        try (PushConsumer unused = push().start(message -> {})) {
            assertThat(admin().members(group)).hasSize(1);
            eventually().until(() -> lag() == 0);
        }

        admin().deleteGroup(group);

        assertThat(admin().groups()).doesNotContain(group);
        assertThat(admin().topic("%RETRY%" + group)).isEmpty();
        assertThat(admin().progress(group, topic).get(0).committedOffset()).isEmpty();
    }

    @Test
    void aRunningConsumerFollowsAReset() {
        QueueId queue = createTopic(1).get(0);
        sendAll(numbers(0, 5));
        Collection<ReceivedMessage> received = collect(push().concurrency(1));
        eventually().until(() -> lag() == 0);

        admin().resetOffset(group, queue, 3);
        eventually().until(() -> received.size() == 7 && lag() == 0);
        admin().resetOffsets(group, topic, StartPosition.earliest());
        eventually().until(() -> received.size() == 12);

        assertThat(String.join("", bodies(received))).isEqualTo("01234" + "34" + "01234");
        assertThatThrownBy(() -> admin().resetOffset(group, queue, 99)).isInstanceOf(KeelException.class);
    }

    @Test
    void messagesAreFoundByKeyIdAndOffset() {
        QueueId queue = createTopic(1).get(0);
        List<SendResult> sent = awaitReadable(Stream.of("Aa", "BB", "Aa")
                .map(key -> producer()
                        .sendAsync(Message.builder(topic).body(key).key(key).build()))
                .toList());

        assertThat(eventually().until(() -> admin().findByKey(topic, "Aa"), found -> found.size() >= 2))
                .extracting(ReceivedMessage::offset)
                .containsExactly(0L, 2L);
        assertThat(admin().findById(topic, sent.get(1).id()).map(ReceivedMessage::bodyText))
                .contains("BB");
        assertThat(admin().findById(topic, "none")).isEmpty();
        assertThat(bodies(admin().read(queue, 1, 1))).containsExactly("BB");
    }
}
