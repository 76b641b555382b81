package io.keelmq.consumequeue.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests a ConsumeQueue's file format, reopening from a checkpoint, lost offsets and repair. */
class ConsumeQueueTest {
    private static final int FILE_ENTRIES = 600;
    private static final int RECORD_BYTES = 100;

    @TempDir
    Path directory;

    private QueueStorage storage() {
        return new QueueStorage(
                SystemDisk.INSTANCE, directory.resolve("queues"), directory.resolve("sums"), FILE_ENTRIES);
    }

    private ConsumeQueue filled(long from, long to) {
        ConsumeQueue queue = new ConsumeQueue(storage(), QueueState.empty("t", 0, 0));
        append(queue, from, to);
        return queue;
    }

    private static void append(ConsumeQueue queue, long from, long to) {
        for (long offset = from; offset < to; offset++) {
            assertThat(queue.append(offset, offset * RECORD_BYTES, RECORD_BYTES, -offset))
                    .isTrue();
        }
        queue.makeVisibleUpTo(to);
    }

    private ConsumeQueue reopened(ConsumeQueue queue) throws IOException {
        QueueState state = queue.state();
        queue.write();
        return new ConsumeQueue(storage(), state);
    }

    private Path file(long firstOffset) {
        return directory.resolve("queues/t/0").resolve(OffsetFileName.of(firstOffset * 20));
    }

    private static void assertEntries(ConsumeQueue queue, long from, long to) throws IOException {
        for (long offset = from; offset < to; offset++) {
            QueueBlock block = queue.read(offset, 1);
            assertThat(List.of(block.position(offset), block.tagHash(offset)))
                    .containsExactly(offset * RECORD_BYTES, -offset);
        }
    }

    @Test
    void aCachedBlockThatHasGrownOnDiskDoesNotShortenARead() throws IOException {
        ConsumeQueue queue = filled(0, 1);
        queue.write();
        assertThat(queue.read(0, 32).endOffset()).isEqualTo(1);
        append(queue, 1, 2);
        queue.write();

        assertThat(queue.peek(0, 32)).isNull();
        assertThat(queue.read(0, 32).endOffset()).isEqualTo(2);
        assertThat(queue.peek(0, 32).endOffset()).isEqualTo(2);
    }

    @Test
    void entriesAreDenseAndBigEndian() throws IOException {
        filled(0, 1300).write();

        ByteBuffer second = ByteBuffer.wrap(Files.readAllBytes(file(600)));
        assertThat(second.capacity()).isEqualTo(12_000);
        assertThat(List.of(second.getLong(20), (long) second.getInt(28), second.getLong(32)))
                .containsExactly(60_100L, 100L, -601L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 255, 256, 257, 599, 600, 601, 1024, 1025, 2000})
    void resumesFromACheckpointAtAnyBlockBoundary(int count) throws IOException {
        ConsumeQueue queue = reopened(filled(0, count));
        append(queue, count, count + 700);

        assertEntries(queue, 0, count + 700);
        assertEntries(reopened(queue), 0, count + 700);
    }

    @Test
    void aQueueThatBeginsInMidFileHasFillersBeforeIt() throws IOException {
        ConsumeQueue queue = reopened(filled(1300, 1310));

        assertThat(queue.minOffset()).isEqualTo(1300);
        assertThat(file(600)).doesNotExist();
        assertThat(HexFormat.of().formatHex(Files.readAllBytes(file(1200)), 99 * 20, 100 * 20))
                .isEqualTo("0".repeat(16) + "7fffffff" + "0".repeat(16));
        assertEntries(queue, 1300, 1310);
    }

    @Test
    void skippedOffsetsAreLostAndTakenOnesRefused() throws IOException {
        ConsumeQueue queue = filled(0, 3);
        append(queue, 5, 6);

        QueueBlock block = reopened(queue).read(0, 6);
        assertThat(LongStream.range(0, 6).filter(block::isLost)).containsExactly(3L, 4L);
        assertThat(queue.append(5, 1, 1, 1)).isFalse();
    }

    @Test
    void findsTheFirstOffsetAtAPosition() throws IOException {
        ConsumeQueue queue = reopened(filled(0, 1500));

        assertThat(queue.offsetAtPosition(70_001)).isEqualTo(701);
        assertThat(queue.offsetAtPosition(70_000)).isEqualTo(700);
        assertThat(queue.offsetAtPosition(1_000_000)).isEqualTo(1500);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300, 599, 600, 1290})
    void aFlippedBitIsNoticedAndRepairedWhileTheQueueGrows(int offset) throws IOException {
        ConsumeQueue queue = reopened(filled(0, 1300));
        Path file = file(offset - offset % FILE_ENTRIES);
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset % FILE_ENTRIES * 20 + 19] ^= 1;
        Files.write(file, bytes);
        assertThatThrownBy(() -> queue.read(offset, 1)).isInstanceOf(DamagedQueueException.class);

        QueueRepair repair = QueueRepair.plan(queue).orElseThrow();
        append(queue, 1300, 1310);
        queue.write();
        for (long each = 0; each < 1310; each++) {
            repair.offer(each, each * RECORD_BYTES, RECORD_BYTES, -each);
        }
        repair.finish();

        assertThat(repair.scanTo() - repair.scanFrom())
                .as("only one block's range of the log")
                .isLessThanOrEqualTo(258 * RECORD_BYTES);
        assertEntries(reopened(queue), 0, 1310);
        assertThat(QueueRepair.plan(queue)).isEmpty();
    }
}
