package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResetTest extends PopFixture {
    private RawClient client;

    @BeforeEach
    void sendThree() throws IOException {
        client = connect();
        fill(client, TOPIC, "a", "b", "c");
    }

    private void resetTo(long offset) throws IOException {
        client.ok(new ResetOffsetsRequest(GROUP, TOPIC, 0, offset, 0).encode());
    }

    private void consumeAllAndStop() throws IOException {
        client.ok(pull(GROUP, TOPIC, 0));
        client.ok(commit(3));
        client = restart();
    }

    @Test
    void aConsumerThatStartsAfterTheResetIsServedAtOnce() throws IOException {
        join(client, GROUP, TOPIC);
        client.ok(commit(3));
        resetTo(1);
        RawClient later = connect();

        assertThat(bodiesOf(later.ok(pull(GROUP, TOPIC, committed(later, GROUP, TOPIC)))))
                .containsExactly("b", "c");
        later.ok(commit(3));

        client = restart();
        assertThat(committed(client, GROUP, TOPIC)).isEqualTo(3);
        assertThat(client.call(pull(GROUP, TOPIC, 3)).code()).isEqualTo(ResponseCode.PULL_AT_END);
    }

    @Test
    void aToolCanCommitForAStoppedGroupThatWasReset() throws IOException {
        consumeAllAndStop();
        resetTo(0);

        client.ok(commit(2));

        assertThat(bodiesOf(client.ok(pull(GROUP, TOPIC, committed(client, GROUP, TOPIC)))))
                .containsExactly("c");
    }

    @Test
    void aConsumerThatWasOnlyDisconnectedCannotUndoIt() throws IOException {
        consumeAllAndStop();
        resetTo(0);

        join(client, GROUP, TOPIC);
        client.ok(commit(3));

        assertThat(committed(connect(), GROUP, TOPIC)).isZero();
    }

    @Test
    void theHoldOnARunningConsumerSurvivesARestart() throws IOException {
        client.ok(pull(GROUP, TOPIC, 0));
        resetTo(1);
        client = restart();

        assertThat(committed(client, GROUP, TOPIC)).isEqualTo(1);
        client.ok(commit(3));
        assertThat(committed(client, GROUP, TOPIC)).isEqualTo(1);
        Frame moved = client.call(pull(GROUP, TOPIC, 3));
        assertThat(moved.code()).isEqualTo(ResponseCode.PULL_OFFSET_MOVED);
        assertThat(moved.int64("nextBeginOffset")).isEqualTo(1);

        assertThat(bodiesOf(client.ok(pull(GROUP, TOPIC, 1)))).containsExactly("b", "c");
        client.ok(commit(2));
        assertThat(committed(client, GROUP, TOPIC)).isEqualTo(2);
    }

    @Test
    void aGroupThatHasPoppedSinceItsResetPullsAndCommitsAsUsual() throws IOException {
        join(client, GROUP, TOPIC);
        resetTo(0);
        assertThat(bodiesOf(client.ok(pop(GROUP, TOPIC, LONG, 0)))).hasSize(3);
        fill(client, TOPIC, "d");

        assertThat(bodiesOf(client.ok(pull(GROUP, TOPIC, 3)))).containsExactly("d");
        client.ok(commit(4));

        assertThat(committed(client, GROUP, TOPIC)).isEqualTo(4);
    }

    @Test
    void aResetEndsAnOrderedLease() throws IOException {
        Frame before = client.ok(pop(GROUP, TOPIC, LONG, 0).field("order", true));
        client.ok(leaseIn(before, GROUP, TOPIC, PopSource.TOPIC, 1).encodeAck());
        client.ok(leaseIn(before, GROUP, TOPIC, PopSource.TOPIC, 2).encodeAck());

        resetTo(0);
        client.ok(leaseIn(before, GROUP, TOPIC, PopSource.TOPIC, 0).encodeAck());

        assertThat(bodiesOf(client.ok(pop(GROUP, TOPIC, LONG, 0).field("order", true))))
                .containsExactly("a", "b", "c");
    }
}
