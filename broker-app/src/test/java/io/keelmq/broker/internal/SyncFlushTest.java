package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Holds the disk's flush back, and checks what producers are told meanwhile. */
class SyncFlushTest extends BrokerFixture {
    private final FaultyDisk troubled = new FaultyDisk();

    private RawClient connectWithHeldFlush(String timeoutMillis) throws IOException {
        clock = Time.SYSTEM;
        disk = troubled.disk;
        startWith("flushDiskType=SYNC_FLUSH", "syncFlushTimeout=" + timeoutMillis);
        RawClient client = connectWithTopic(1);
        troubled.hold((method, path) -> method.equals("flush") && path.contains("commitlog"));
        return client;
    }

    @AfterEach
    void releaseDisk() {
        troubled.release();
    }

    @Test
    void noResponseLeavesBeforeTheFlush() throws IOException {
        RawClient client = connectWithHeldFlush("600000");
        Frame send = client.start(send("held"));
        troubled.awaitHeldCall();
        assertThat(client.responsesSoFar()).isEmpty();
        troubled.release();
        assertThat(client.responseTo(send).code()).isZero();
    }

    @Test
    void aFailedFlushFailsItsSends() throws IOException {
        RawClient client = connectWithHeldFlush("600000");
        troubled.flushesFail = true;
        troubled.release();
        client.refused(send("lost"), ResponseCode.SERVICE_NOT_AVAILABLE, "Input/output error");
        assertThatThrownBy(this::stop).isInstanceOf(FlushFailedException.class);
    }

    @Test
    void aSlowFlushIsReportedOnceAsATimeoutWithTheFieldsOfASuccess() throws IOException {
        RawClient client = connectWithHeldFlush("20");
        for (int offset = 0; offset < 2; offset++) {
            Frame response = client.call(send("slow"));
            assertThat(response.code()).isEqualTo(ResponseCode.FLUSH_TIMEOUT);
            assertThat(SendResponse.decode(response).queueOffset()).isEqualTo(offset);
        }
        troubled.release();
        await().until(() -> maxOffset(client) == 2);
        assertThat(client.responsesSoFar()).isEmpty();
    }

    @Test
    void aDiskThatHangsStopsTheProducer() throws IOException {
        RawClient client = connectWithHeldFlush("20");
        int limit = RequestWeight.MAX_IN_FLIGHT_BYTES / 256;
        List<Frame> sends = IntStream.range(0, limit).mapToObj(i -> send("m")).toList();
        client.write(sends);
        for (Frame send : sends) {
            assertThat(client.responseTo(send).code()).isEqualTo(ResponseCode.FLUSH_TIMEOUT);
        }
        Frame unread = client.start(send("one too many"));
        Frame overtaking = connect().call(send("from another client"));
        assertThat(SendResponse.decode(overtaking).queueOffset()).isEqualTo(limit);
        troubled.release();
        assertThat(SendResponse.decode(client.responseTo(unread)).queueOffset()).isEqualTo(limit + 1);
    }
}
