package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.KeyResult;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests appending messages, and reading them by offset, key, time and position. */
class AppendAndReadTest extends StoreTestBase {
    @BeforeEach
    void open() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("t", 2));
    }

    private PullResult pull(long offset, int maxBytes) throws IOException {
        rig.run(StoreTask.DISPATCH);
        try (PullResult result =
                rig.await(rig.store.reader().pull(new PullQuery("t", 0, offset, 32, maxBytes, ReadFilter.ALL)))) {
            return result;
        }
    }

    @Test
    void aBatchGetsConsecutiveOffsetsInOneFileAndARefusalSparesItsNeighbours() throws IOException {
        AppendBatch batch = rig.store.appender().newBatch();
        Topic topic = rig.store.metadata().topic("t");
        for (int messages : new int[] {100, 400, 100}) {
            batch.begin(topic, 0);
            IntStream.range(0, messages).forEach(i -> batch.add(TestStore.draft("line " + i)));
        }

        assertThat(rig.store.appender().append(batch)).isCompleted();

        assertThat(batch.refusal(1).reason()).isEqualTo(Refusal.Reason.TOO_LARGE);
        assertThat(batch.refusal(1).message()).contains("mappedFileSizeCommitLog");
        assertThat(List.of(batch.queueOffset(0), batch.queueOffset(2))).containsExactly(0L, 100L);
        assertThat(rig.logFile(batch.position(2, 0)))
                .isEqualTo(rig.logFile(batch.position(2, 99)))
                .isNotEqualTo(rig.logFile(0));
        List<TestStore.Sent> stored = rig.consume("t", 0, null);
        assertThat(stored).hasSize(200);
        assertThat(stored.get(107)).isEqualTo(new TestStore.Sent("t", 0, 107, batch.position(2, 7), "line 7"));
    }

    @Test
    void aPullReportsItsStatusAndNextOffset() throws IOException {
        assertThat(pull(0, 1).status()).isEqualTo(PullResult.Status.AT_END);
        assertThat(pull(1, 1).status()).isEqualTo(PullResult.Status.BEYOND_END);
        for (int i = 0; i < 40; i++) {
            rig.send("t", 0);
        }

        assertThat(pull(0, 1 << 20).nextOffset()).isEqualTo(32);
        assertThat(pull(0, 1).messages())
                .as("the first comes whatever its size")
                .isEqualTo(1);
        assertThat(pull(99, 1).nextOffset()).isEqualTo(40);
        assertThat(pull(-1, 1).status()).isEqualTo(PullResult.Status.BELOW_MIN);
    }

    @Test
    void anOffsetJustAcknowledgedIsNotBeyondTheEnd() throws IOException {
        rig.send("t", 0);
        long offset = rig.send("t", 0).offset();

        try (PullResult result = rig.store
                .reader()
                .pull(new PullQuery("t", 0, offset, 1, 1, ReadFilter.ALL))
                .join()) {
            assertThat(result.status()).isEqualTo(PullResult.Status.FOUND);
        }
    }

    @Test
    void keysThatShareAHashAreToldApartBeforeTheLimit() throws IOException {
        TestStore.Sent wanted = rig.offer("t", 0, "Aa").sent();
        for (int i = 0; i < 70; i++) {
            rig.offer("t", 0, "BB");
        }

        assertThat(rig.byKey("t", "Aa")).containsExactly(wanted);
        KeyResult many = rig.store
                .reader()
                .byKey(new KeyQuery("t", KeyQuery.Kind.KEY, "BB", 0, Long.MAX_VALUE, 64))
                .join();
        assertThat(many.records()).hasSize(64);
        assertThat(many.truncated()).isTrue();
    }

    @Test
    void keysAreFoundByTimeThoughTheClockGoesBack() throws IOException {
        long start = rig.nowMillis;
        rig.offer("t", 0, "key");
        rig.nowMillis = start - 60_000;
        rig.offer("t", 0, "key");

        KeyResult found = rig.store
                .reader()
                .byKey(new KeyQuery("t", KeyQuery.Kind.KEY, "key", start - 61_000, start - 59_000, 64))
                .join();
        assertThat(TestStore.decode(
                        found.records().stream().map(ByteBuffer::wrap).toList()))
                .extracting(TestStore.Sent::offset)
                .containsExactly(1L);
    }

    @Test
    void findsOffsetsByTime() throws IOException {
        long start = rig.nowMillis;
        for (int i = 0; i < 1000; i++) {
            rig.nowMillis = start + i / 10 * 100L;
            rig.send("t", 0);
        }
        MessageReader reader = rig.store.reader();

        assertThat(reader.offsetAt("t", 0, start + 5000, false).join()).isEqualTo(500);
        assertThat(reader.offsetAt("t", 0, start + 5000, true).join()).isEqualTo(509);
        assertThat(reader.offsetAt("t", 0, start + 5001, false).join()).isEqualTo(510);
        assertThat(reader.offsetAt("t", 0, Long.MAX_VALUE, false).join()).isEqualTo(1000);
        assertThat(reader.offsetAt("t", 0, 0, true).join()).isZero();
        assertThat(reader.earliestStoreTime("t", 0).join()).isEqualTo(start);
        assertThat(reader.earliestStoreTime("t", 1).join()).isEqualTo(-1);
    }

    @Test
    void onlyAMessagesOwnPositionFindsIt() throws IOException {
        long position = rig.send("t", 0).position();

        assertThat(rig.store.reader().byPosition(position).join()).isPresent();
        for (long other : new long[] {-1, 0, position + 1, Long.MAX_VALUE}) {
            assertThat(rig.store.reader().byPosition(other).join()).isEmpty();
        }
    }

    @Test
    void aTopicCreatedAgainInheritsNothingAlsoThroughReplay() throws IOException {
        TestStore.Sent old = rig.send("t", 0);
        rig.send("t", 1);
        rig.store.offsets().commit("g", "t", 0, 1);
        rig.run(StoreTask.WRITE_OFFSETS, StoreTask.CHECKPOINT);
        rig.store.metadata().deleteTopic("t");
        rig.store.metadata().putTopic(TopicConfig.of("t", 2));
        rig.sent.clear();
        assertThat(rig.send("t", 0).offset()).isZero();

        for (int pass = 0; pass < 3; pass++) {
            rig.assertAllServed();
            assertThat(rig.byKey("t", old.body())).isEmpty();
            assertThat(rig.store.reader().byPosition(old.position()).join()).isEmpty();
            assertThat(rig.store.offsets().committed("g", "t", 0)).isEmpty();
            rig.kill();
            if (pass == 1) {
                rig.keepOnlyTheLog();
            }
            rig.open();
        }
    }

    @Test
    void aSecondStoreIsRefusedAndTheFirstKeepsItsLock() throws IOException {
        StoreConfig same = StoreConfig.defaults(rig.root);

        assertThatThrownBy(() -> MessageStore.open(same)).hasMessageContaining("in use");
        assertThatThrownBy(() -> MessageStore.checkNotInUse(same)).hasMessageContaining("in use");
        rig.send("t", 0);
        rig.assertAllServed();
    }

    @Test
    void anIdleStoreWritesNothing() throws IOException {
        rig.store.offsets().commit("g", "t", 0, 0);
        rig.run(StoreTask.values());
        byte[] before = Files.readAllBytes(rig.logFile(0));

        rig.store.offsets().commit("g", "t", 0, 0);
        rig.store.metadata().putTopic(TopicConfig.of("t", 2));
        rig.run(StoreTask.values());

        assertThat(rig.logFile(0)).hasBinaryContent(before);
        assertThat(rig.logFile(TestStore.LOG_FILE_BYTES))
                .as("the next file, prepared ahead")
                .hasSize(TestStore.LOG_FILE_BYTES);
    }

    @Test
    void aStoreKeepsTheFileSizesThatItWasMadeWith() throws IOException {
        rig.fill().stop();
        rig.settings = config -> config.with(new FileSizes(1 << 20, 1000, 9, 99));

        rig.open().fill().assertAllServed();

        assertThat(rig.filesUnder("commitlog"))
                .allSatisfy(file -> assertThat(file).hasSize(TestStore.LOG_FILE_BYTES));
    }
}
