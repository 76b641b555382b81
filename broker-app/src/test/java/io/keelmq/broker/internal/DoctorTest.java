package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Causes each fault that the doctor knows, and checks its finding. */
class DoctorTest extends BrokerFixture {
    private final FaultyDisk troubled = new FaultyDisk();

    @BeforeEach
    void useTroubledDisk() {
        disk = troubled.disk;
    }

    @AfterEach
    void releaseDisk() {
        troubled.release();
    }

    private List<JSONObject> findings() throws IOException {
        return get("/api/doctor").list("findings").stream()
                .filter(finding -> !finding.getString("kind")
                        .equals("os-limit-low")) // the test machine's limits are not under test
                .toList();
    }

    private void expect(String kind, String cause, String mend) {
        await().untilAsserted(() -> assertThat(findings()).anySatisfy(finding -> {
            assertThat(finding.getString("kind")).isEqualTo(kind);
            assertThat(finding.getString("cause")).contains(cause);
            assertThat(finding.getString("mend")).contains(mend);
        }));
    }

    private RawClient withThreeMessagesReadUpTo(long offset) throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch("first", "second", "third"));
        assertThat(maxOffset(client)).isEqualTo(3);
        client.ok(pull(0, 0, "*"));
        client.ok(commit(offset));
        return client;
    }

    private void overwrite(String folder, long position) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(
                root.resolve(folder).resolve("0".repeat(20)).toFile(), "rw")) {
            file.seek(position);
            file.writeInt(0x7f7f7f7f);
        }
    }

    @Test
    void aSoundBrokerHasNoFinding() throws IOException {
        withThreeMessagesReadUpTo(3);
        assertThat(findings()).isEmpty();
        time.advance(Duration.ofHours(1));
        assertThat(findings()).isEmpty();
    }

    @Test
    void anOffsetOutOfRangeIsGoneAfterItsFix() throws IOException {
        withThreeMessagesReadUpTo(1).ok(Frame.request(RequestCode.PURGE_TOPIC).field("topic", TOPIC));
        expect(
                "offset-out-of-range",
                "offset 1 of queue 0 of orders",
                "group reset billing --topic orders --queue 0 --to earliest");
        time.advance(Duration.ofMinutes(3));
        assertThat(findings()).hasSize(1);

        post("/api/group/reset", "{'group':'billing','topic':'orders','queue':0,'to':'earliest'}")
                .json();
        assertThat(findings()).isEmpty();
    }

    @Test
    void aGroupThatStandsStillIsIdleWithoutAMemberAndStuckWithOne() throws IOException {
        RawClient client = withThreeMessagesReadUpTo(1);
        assertThat(findings()).isEmpty();
        time.advance(Duration.ofMinutes(3));
        expect("consumer-idle", "2 message(s) of orders", "group delete billing");

        client.ok(member("a", "*"));
        expect("consumer-stuck", "offset 1 of queue 0", "--queue 0 --offset 2");

        client.ok(commit(2));
        assertThat(findings()).isEmpty();
    }

    @Test
    void membersThatSubscribeDifferently() throws IOException {
        connectWithTopic(1).ok(member("old", "paid"));
        connect().ok(member("new", "refunded"));
        expect("subscription-conflict", "billing", "group describe billing");
    }

    @Test
    void unreadMessagesNearTheEndOfTheirRetention() throws IOException {
        withThreeMessagesReadUpTo(1);
        time.setAhead(Duration.ofHours(60));
        expect("unread-expiring", "60 h old", "config set fileReservedTime 144");

        post("/api/config/set", "{'key':'fileReservedTime','value':'144'}").json();
        assertThat(findings()).isEmpty();
    }

    @Test
    void aQueueThatDisagreesWithTheLog() throws IOException {
        withThreeMessagesReadUpTo(3);
        stop();
        overwrite("consumequeue/orders/0", 4);
        start(config());
        expect("views-damaged", "with the log", "bin/store.sh verify");
        assertThat(bodies(stored(connect()))).containsExactly("first", "second", "third");
    }

    @Test
    void aDamagedRecord() throws IOException {
        RawClient client = connectWithTopic(1);
        long position = positionIn(client.ok(send("the body of the first")));
        client.ok(send("second"));
        stop();
        overwrite("commitlog", position + 90);
        start(config());
        expect("records-damaged", "1 place(s)", "bin/store.sh repair");
        assertThat(get("/metrics").body()).contains("keelmq_damaged_records_total 1.0");
    }

    @Test
    void aDiskThatFillsUp() throws IOException {
        troubled.space = new Disk.Space(10L << 30, 3L << 30);
        RawClient client = connectWithTopic(1);
        assertThat(findings()).isEmpty();
        client.ok(send(TOPIC, 0, "", new byte[2 << 20]));
        expect("disk-filling", "the disk is full in", "config set maxLogBytes");
        assertThat(get("/api/status").json().getJSONObject("disk").getLong("secondsUntilFull"))
                .isBetween(5_000L, 16_000L);
    }

    @Test
    void aFullDiskLeavesTheBrokerReadyToBeRead() throws IOException {
        connectWithTopic(1);
        troubled.space = new Disk.Space(1L << 40, 1 << 20);
        restart();
        expect("disk-full", "Sends are refused", "Add space");
        assertThat(get("/health/ready").json()).containsEntry("status", "read-only");
        assertThat(get("/metrics").body()).contains("keelmq_writable 0.0");
    }

    @Test
    void aFailedFlush() throws IOException {
        start(config(true, 6, FlushMode.SYNC_FLUSH));
        RawClient client = connectWithTopic(1);
        troubled.flushesFail = true;
        assertThat(client.call(send("lost")).code()).isNotZero();
        troubled.flushesFail = false;
        expect("writes-stopped", "Sends are refused", "Check the disk");
        assertThatThrownBy(this::stop).isInstanceOf(FlushFailedException.class);
    }

    @Test
    void aSlowFlush() throws IOException {
        start(config(true, 6, FlushMode.SYNC_FLUSH));
        RawClient client = connectWithTopic(1);
        troubled.hold((method, path) -> method.equals("flush") && path.contains("commitlog"));
        client.start(send("waits"));
        troubled.awaitHeldCall();
        expect("slow-forces", "Flushing the log has taken", "iostat");
    }

    @Test
    void aDispatcherThatIsHeldUp() throws IOException {
        start(config().withStore(config().store().with(new FileSizes(16 << 20, 10_000, 10, 10))));
        RawClient client = connectWithTopic(1);
        troubled.hold((method, path) -> Thread.currentThread().getName().equals("keel-dispatcher"));
        client.ok(sendWith("needs a new index file", "KEYS=a b c d e f g h i j k l"));
        troubled.awaitHeldCall();
        await().until(() -> {
            time.advance(Duration.ofSeconds(1));
            return !get("/metrics").body().contains("keelmq_dispatch_lag_seconds 0.0");
        });
        time.advance(Duration.ofSeconds(3));
        expect("dispatcher-behind", "not in their queues yet", "jstack");
    }

    @Test
    void anAdvertisedAddressAtWhichNothingListens() throws IOException {
        startWith("bindAddress=127.0.0.1", "brokerIP1=127.0.0.2");
        expect("address-mismatch", "sent to 127.0.0.2", "brokerIP1=127.0.0.1");
    }
}
