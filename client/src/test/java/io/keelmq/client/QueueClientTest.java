package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the low-level reads, writes and offsets of single queues. */
@Tag("any-broker")
class QueueClientTest extends SdkFixture {
    private FetchResult fetch(QueueId queue, long offset, String tags) {
        return admin().queueClient()
                .fetch(null, queue, offset, 32, tags, Duration.ZERO)
                .join();
    }

    @Test
    void copiesAMessageWithItsIdBornTimeAndCompressedBody() {
        List<QueueId> queues = createTopic(2);
        Producer producer = open(
                Producer.builder(nameService()).compression(Compression.ZLIB, 0).build());
        producer.send(Message.builder(topic)
                .body("text ".repeat(100))
                .tag("paid")
                .orderingKey("0")
                .build());
        ReceivedMessage original = awaitStored(1).get(0);
        RawMessage raw = RawMessage.of(original.storedBody(), original.allProperties())
                .withCompression(original.compression().orElseThrow())
                .withBornTime(Instant.ofEpochMilli(1000))
                .withFlag(7);

        SendResult sent = awaitReadable(List.of(admin().queueClient().send(queues.get(1), raw)))
                .get(0);

        ReceivedMessage copy =
                fetch(queues.get(1), 0, "paid || lost").messages().get(0);
        assertThat(List.of(copy.id(), copy.bodyText(), copy.bornTime(), copy.flag(), copy.offsetId()))
                .containsExactly(original.id(), original.bodyText(), Instant.ofEpochMilli(1000), 7, sent.offsetId());
        assertThat(copy.commitLogOffset()).isGreaterThan(original.commitLogOffset());
        assertThat(fetch(queues.get(1), 0, "lost")).isEqualTo(new FetchResult(List.of(), 1, false));
        assertThat(fetch(queues.get(1), 9, "*").offsetMoved()).isTrue();
    }

    @Test
    void findsAndCommitsOffsetsWithoutAnEarlierLookup() {
        List<QueueId> queues = createTopic(2);
        admin().createGroup(group);
        sendAll(List.of("0", "2", "1"));
        QueueClient client = open(Admin.builder(nameService()).build()).queueClient();

        client.commitOffsets(group, Map.of(queues.get(0), 1L));

        assertThat(client.committedOffsets(group, queues)).isEqualTo(Map.of(queues.get(0), 1L));
        assertThat(client.offsetsAt(queues, StartPosition.latest()).values()).containsExactly(2L, 1L);
        assertThat(client.route(topic).orElseThrow().readableQueues()).isEqualTo(queues);
        assertThat(client.route("absent")).isEmpty();
        assertThatThrownBy(() -> client.committedOffsets(group, List.of(new QueueId(topic, "absent", 0))))
                .isInstanceOfSatisfying(
                        KeelException.class, e -> assertThat(e.reason()).isEqualTo(KeelException.Reason.NOT_FOUND));
    }

    @Test
    void closingFailsAFetchThatWaits() {
        QueueId queue = createTopic(1).get(0);
        Admin admin = Admin.builder(nameService()).build();
        var waiting = admin.queueClient().fetch(null, queue, 0, 1, "*", TIMEOUT);

        admin.close();

        assertThat(waiting).failsWithin(TIMEOUT).withThrowableThat().withCauseInstanceOf(KeelException.class);
    }
}
