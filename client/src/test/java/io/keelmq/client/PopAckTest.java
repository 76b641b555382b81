package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSON;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that gathering acknowledgements into batches changes no acknowledgement's result. */
class PopAckTest extends SdkFixture {
    private static final Duration LONG = Duration.ofMinutes(10);

    private FaultyProxy proxy;
    private PopConsumer consumer;
    private List<PoppedMessage> popped;

    @BeforeEach
    void popThroughAProxy() {
        createTopic(1);
        sendAll(numbers(0, 32));
        proxy = open(new FaultyProxy(nameService()));
        consumer = open(PopConsumer.builder(proxy.nameService(), group, topic).start());
        popped = consumer.receive(32, LONG, TIMEOUT);
        assertThat(popped).hasSize(32);
    }

    private long unacknowledged() {
        String state = admin().callOperation(admin().brokers().get(0), "group", Map.of("name", group));
        return JSON.parseObject(state).getLongValue("lag");
    }

    /** Holds back the first response until all are made, so that there is something to gather on any machine. */
    private List<CompletableFuture<Void>> ackAll() {
        CompletableFuture<Void> allMade = new CompletableFuture<>();
        proxy.intercept = proxy.intercept.compose(request -> {
            allMade.join();
            return request;
        });
        try {
            return popped.stream().map(PoppedMessage::ackAsync).toList();
        } finally {
            allMade.complete(null);
        }
    }

    @Test
    void oneThreadsAcksShareRequestsAndClosingLosesNone() {
        List<CompletableFuture<Void>> acks = ackAll();
        consumer.close();

        assertThat(acks).allSatisfy(ack -> assertThat(ack).isCompleted());
        assertThat(proxy.count(RequestCode.BATCH_ACK)).isPositive();
        assertThat(proxy.count(RequestCode.ACK) + proxy.count(RequestCode.BATCH_ACK))
                .isLessThan(32);
        assertThat(unacknowledged()).isEqualTo(0);
    }

    @Test
    void anAckWithNoneInFlightIsAPlainRequest() {
        popped.get(0).ack();

        assertThat(proxy.count(RequestCode.ACK)).isOne();
        assertThat(proxy.count(RequestCode.BATCH_ACK)).isZero();
    }

    @Test
    void aRefusedBatchIsRepeatedSoThatEachAckHasItsOwnResult() {
        proxy.intercept = request -> request.code() == RequestCode.BATCH_ACK || "20".equals(request.find("offset"))
                ? Frame.response(ResponseCode.NO_MESSAGE)
                : null;

        List<CompletableFuture<Void>> acks = ackAll();
        consumer.close();

        assertThat(acks).filteredOn(CompletableFuture::isCompletedExceptionally).containsExactly(acks.get(20));
        assertThatThrownBy(acks.get(20)::join)
                .cause()
                .isInstanceOf(KeelException.class)
                .hasMessageContaining("could not acknowledge " + popped.get(20));
        assertThat(unacknowledged()).isEqualTo(1);
    }

    @Test
    void everyAckFailsOnceTheTopicIsGoneAlthoughTheBrokerAcceptsABatch() {
        admin().deleteTopic(topic);

        List<CompletableFuture<Void>> acks = ackAll();
        consumer.close();

        assertThat(acks).allMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void aBatchWithoutAResponseFailsItsAcksAndIsNotRepeated() {
        proxy.dropResponse = request -> request.code() == RequestCode.BATCH_ACK;

        List<CompletableFuture<Void>> acks = ackAll();
        consumer.close();

        assertThat(acks).allMatch(CompletableFuture::isDone).anyMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(proxy.count(RequestCode.ACK)).isLessThan(32);
    }

    @Test
    void anExtensionDoesNotOvertakeTheAck() {
        List<CompletableFuture<Void>> acks = ackAll();

        assertThatThrownBy(() -> popped.get(31).extend(LONG)).isInstanceOf(KeelException.class);
        acks.forEach(CompletableFuture::join);
        assertThat(unacknowledged()).isEqualTo(0);
    }

    @Test
    void aCallbackMayAckAndClose() {
        popped.get(0)
                .ackAsync()
                .thenRun(popped.get(1)::ack)
                .thenRun(consumer::close)
                .join();

        assertThatThrownBy(popped.get(2)::ack).isInstanceOf(KeelException.class).hasMessageContaining("closed");
        assertThat(popped.get(2).ackAsync()).isCompletedExceptionally();
        assertThat(unacknowledged()).isEqualTo(30);
    }
}
