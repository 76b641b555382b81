package io.keelmq.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("any-broker")
class ProducerTest extends SdkFixture {
    @Test
    void aMessageArrivesWithAllItsAttributes() {
        byte[] body = {0, -1, 2};
        Message message = Message.builder(topic)
                .body(body)
                .tag("paid")
                .key("k1")
                .key("订单")
                .orderingKey("customer")
                .property("note", "a \"b\"\n\\ ü")
                .build();
        body[0] = 9;

        SendResult sent = producer().send(message);

        ReceivedMessage received = awaitStored(1).get(0);
        received.body()[1] = 9;
        assertThat(received.body()).containsExactly(0, -1, 2);
        assertThat(List.of(received.id(), received.queue(), received.offset(), received.attempt(), received.topic()))
                .isEqualTo(List.of(sent.id(), sent.queue(), sent.offset(), 1, topic));
        assertThat(received.tag()).contains("paid");
        assertThat(received.keys()).containsExactly("k1", "订单");
        assertThat(received.orderingKey()).contains("customer");
        assertThat(received.properties()).isEqualTo(Map.of("note", "a \"b\"\n\\ ü"));
        assertThat(sent.isOnDisk()).isFalse();
    }

    @Test
    void asyncSendsAreBatchedAndEachGetsItsOwnOffset() throws IOException {
        createTopic(4);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        Producer producer = open(Producer.builder(proxy.nameService()).build());

        List<CompletableFuture<SendResult>> sends = numbers(0, 5000).stream()
                .map(this::keyed)
                .map(producer::sendAsync)
                .toList();
        producer.flush();

        assertThat(sends).allMatch(CompletableFuture::isDone);
        assertThat(proxy.count(RequestCode.SEND) + proxy.count(RequestCode.SEND_BATCH))
                .isLessThan(2500);
        List<ReceivedMessage> stored = awaitStored(5000);
        assertSame(bodies(stored), numbers(0, 5000));
        assertKeysInOrder(bodies(stored));
        for (ReceivedMessage message : stored) {
            SendResult sent = sends.get(Integer.parseInt(message.bodyText())).join();
            assertThat(List.of(sent.id(), sent.queue(), sent.offset()))
                    .isEqualTo(List.of(message.id(), message.queue(), message.offset()));
        }
    }

    @Test
    void messagesWithoutAKeySpreadOverTheQueues() {
        List<QueueId> queues = createTopic(4);

        assertThat(numbers(0, 4).stream()
                        .map(body -> producer().send(Message.of(topic, body)).queue()))
                .containsExactlyInAnyOrderElementsOf(queues);
    }

    @Test
    void closingFlushesAsyncAndOneWaySends() {
        createTopic(2);
        Producer producer = Producer.builder(nameService()).build();
        numbers(0, 500).forEach(body -> producer.sendOneWay(Message.of(topic, body)));
        CompletableFuture<SendResult> last = producer.sendAsync(Message.of(topic, "500"));

        producer.close();
        producer.close();

        assertThat(last).isCompleted();
        assertSame(bodies(awaitStored(501)), numbers(0, 501));
        assertThatThrownBy(() -> producer.send(Message.of(topic, "late"))).hasMessage("the producer is closed");
    }

    @Test
    void lostResponsesPreserveOrderAndIds() throws IOException {
        createTopic(2);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        AtomicInteger sends = new AtomicInteger();
        proxy.dropResponse = request -> request.code() == RequestCode.SEND_BATCH && sends.incrementAndGet() % 4 == 1;
        Producer producer =
                open(Producer.builder(proxy.nameService()).bufferBytes(64 << 10).build());

        List<SendResult> results = awaitReadable(numbers(0, 2000).stream()
                .map(this::keyed)
                .map(producer::sendAsync)
                .toList());

        List<ReceivedMessage> stored = stored();
        assertThat(stored)
                .hasSizeGreaterThan(2000)
                .allMatch(message -> message.id()
                        .equals(results.get(Integer.parseInt(message.bodyText()))
                                .id()));
        assertSame(Set.copyOf(bodies(stored)), numbers(0, 2000));
        assertKeysInOrder(bodies(stored));
    }

    @Test
    void aFailureSaysWhetherTheMessageMayBeStored() throws IOException {
        createTopic(1);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        Producer producer = open(Producer.builder(proxy.nameService())
                .sendTimeout(Duration.ofSeconds(2))
                .build());
        producer.send(Message.of(topic, "first"));

        proxy.intercept = request -> request.code() == RequestCode.SEND
                ? Frame.response(ResponseCode.SYSTEM_BUSY).remark("busy")
                : null;
        SendException refused =
                catchThrowableOfType(SendException.class, () -> producer.send(Message.of(topic, "refused")));
        proxy.intercept = request -> null;
        proxy.dropResponse = request -> request.code() == RequestCode.SEND;
        SendException noResponse =
                catchThrowableOfType(SendException.class, () -> producer.send(Message.of(topic, "unanswered")));

        assertThat(refused).hasMessageContainingAll("send timeout", "busy", "was not stored");
        assertThat(List.of(refused.mayBeStored(), refused.isTemporary(), noResponse.mayBeStored()))
                .containsExactly(false, true, true);
        assertThat(awaitStored(2).get(1).id()).isEqualTo(noResponse.messageId());
        assertThat(bodies(stored())).doesNotContain("refused");
    }

    @Test
    void aFullBufferBlocksTheSender() throws Exception {
        createTopic(1);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        proxy.intercept =
                request -> request.code() == RequestCode.ROUTE ? null : Frame.response(ResponseCode.SYSTEM_BUSY);
        Producer producer =
                open(Producer.builder(proxy.nameService()).bufferBytes(100_000).build());
        Collection<CompletableFuture<SendResult>> accepted = new ConcurrentLinkedQueue<>();
        Thread sender = new Thread(() -> numbers(0, 100)
                .forEach(number -> accepted.add(producer.sendAsync(Message.of(topic, new byte[10_000])))));
        sender.start();

        eventually().until(() -> accepted.size() == 9);
        stays(() -> accepted.size() == 9);
        proxy.intercept = request -> null;
        sender.join();

        assertThat(awaitReadable(List.copyOf(accepted))).hasSize(100);
    }

    @Test
    void aCallbackMaySendAndFlushWithAFullBuffer() {
        createTopic(1);
        Producer producer = open(Producer.builder(nameService()).bufferBytes(1).build());

        List<CompletableFuture<SendResult>> sends = numbers(0, 20).stream()
                .map(number -> producer.sendAsync(Message.of(topic, number)).thenApply(first -> {
                    producer.flush();
                    return producer.send(Message.of(topic, "second"));
                }))
                .toList();

        awaitReadable(sends);
        assertThat(stored()).hasSize(40);
    }

    @Test
    void delayedMessagesWaitAndCanBeRecalled() {
        createTopic(1);
        Instant due = Instant.now().plusSeconds(5);
        SendResult recalled = producer()
                .send(Message.builder(topic).body("recalled").deliverAt(due).build());
        assertThat(producer().recall(recalled.recallHandle().orElseThrow())).isTrue();
        producer()
                .send(Message.builder(topic)
                        .body("at")
                        .deliverAt(due.plusSeconds(1))
                        .build());
        producer()
                .send(Message.builder(topic)
                        .body("after")
                        .delay(Duration.ofSeconds(2))
                        .build());
        producer().send(Message.of(topic, "now"));

        List<ReceivedMessage> stored = awaitStored(3);

        assertThat(bodies(stored)).containsExactlyInAnyOrder("now", "after", "at");
        Map<String, ReceivedMessage> byBody =
                stored.stream().collect(Collectors.toMap(ReceivedMessage::bodyText, message -> message));
        // RocketMQ rounds down to the second before.
        assertThat(byBody.get("at").storeTime()).isAfterOrEqualTo(due.minusMillis(1));
        assertThat(byBody.get("after").storeTime())
                .isAfterOrEqualTo(byBody.get("after").bornTime().plusSeconds(1));
        assertThat(producer().recall(recalled.recallHandle().orElseThrow())).isFalse();
    }

    @Test
    void onlyCommittedTransactionsAreDelivered() {
        createTopic(1);
        Producer producer = open(Producer.builder(nameService())
                .transactions(group, prepared -> TransactionChecker.Decision.UNKNOWN)
                .build());
        Transaction dropped = producer.prepare(Message.of(topic, "dropped"));
        Transaction kept = producer.prepare(Message.of(topic, "kept"));
        assertThat(stored()).isEmpty();

        assertThat(dropped.rollback()).isTrue();
        assertThat(kept.commit()).isTrue();

        assertThatThrownBy(kept::commit).isInstanceOf(IllegalStateException.class);
        assertThat(awaitStored(1)).extracting(ReceivedMessage::id).containsExactly(kept.id());
    }

    @Test
    void aLaterProducerOfTheGroupIsAskedAboutOpenTransactions() {
        createTopic(1);
        try (Producer crashed = Producer.builder(nameService())
                .transactions(group, prepared -> TransactionChecker.Decision.UNKNOWN)
                .build()) {
            crashed.prepare(Message.of(topic, "no"));
            crashed.prepare(Message.of(topic, "yes"));
        }
        Set<String> asked = ConcurrentHashMap.newKeySet();

        open(Producer.builder(nameService())
                .transactions(group, prepared -> {
                    if (asked.add(prepared.topic() + " " + prepared.bodyText())) {
                        throw new IOException("the database is away");
                    }
                    return prepared.bodyText().equals("yes")
                            ? TransactionChecker.Decision.COMMIT
                            : TransactionChecker.Decision.ROLLBACK;
                })
                .build());

        assertThat(bodies(awaitStored(1))).containsOnly("yes");
        assertThat(asked).containsExactlyInAnyOrder(topic + " no", topic + " yes");
    }

    @Test
    void eachRequestGetsItsOwnReply() {
        createTopic(2);
        Producer replier = open(Producer.builder(nameService()).build());
        open(push().start(request -> {
            if (!request.bodyText().equals("ignored")) {
                replier.reply(request, ("re " + request.bodyText()).getBytes(UTF_8));
            }
        }));

        List<CompletableFuture<ReceivedMessage>> replies = numbers(0, 20).stream()
                .map(number -> producer().request(Message.of(topic, number), TIMEOUT))
                .toList();

        assertThat(replies.stream().map(reply -> reply.join().bodyText()))
                .isEqualTo(numbers(0, 20).stream().map(number -> "re " + number).toList());
        assertThatThrownBy(producer().request(Message.of(topic, "ignored"), SHORT)::join)
                .hasCauseInstanceOf(KeelException.class)
                .hasMessageContaining("no reply came within 400 ms");
    }

    @Test
    void anIllegalMessageFailsAloneAndNotItsBatch() throws IOException {
        createTopic(1);
        FaultyProxy proxy = open(new FaultyProxy(nameService()));
        proxy.intercept = request -> new String(request.body(), ISO_8859_1).contains("poison")
                ? Frame.response(ResponseCode.MESSAGE_ILLEGAL).remark("illegal")
                : null;
        Producer producer = open(Producer.builder(proxy.nameService()).build());

        List<CompletableFuture<SendResult>> sends = numbers(0, 200).stream()
                .map(number -> producer.sendAsync(Message.of(topic, number.equals("150") ? "poison" : number)))
                .toList();
        producer.flush();

        assertThat(sends)
                .filteredOn(CompletableFuture::isCompletedExceptionally)
                .containsExactly(sends.get(150));
        assertThat(bodies(awaitStored(199)))
                .isEqualTo(numbers(0, 200).stream()
                        .filter(number -> !number.equals("150"))
                        .toList());
    }

    @Test
    void decompressionStopsAtMaxInflatedBytes() {
        QueueId queue = createTopic(1).get(0);
        open(Producer.builder(nameService()).compression(Compression.ZLIB, 0).build())
                .send(Message.builder(topic).body(new byte[5000]).build());
        awaitStored(1);

        assertThat(open(Admin.builder(nameService()).maxInflatedBytes(5000).build())
                        .read(queue, 0, 1)
                        .get(0)
                        .body())
                .hasSize(5000);
        assertThatThrownBy(
                        open(Admin.builder(nameService()).maxInflatedBytes(4999).build())
                                .read(queue, 0, 1)
                                .get(0)::body)
                .hasMessageContaining("4999 bytes (maxInflatedBytes)");
    }
}
