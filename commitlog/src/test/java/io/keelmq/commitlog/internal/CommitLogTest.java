package io.keelmq.commitlog.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests writing, scanning, flushing and deleting CommitLog files, and how damage in them is found and filled. */
class CommitLogTest {
    private static final int FILE_BYTES = 8192;
    private static final byte[] TOPIC = "t".getBytes(US_ASCII);

    @TempDir
    Path directory;

    private final RecordWriter records = new RecordWriter(Host.NONE);
    private final List<DamagedRange> ranges = new ArrayList<>();
    private LogFiles files;
    private LogWriter log;

    @BeforeEach
    void open() throws IOException {
        files = LogFiles.open(SystemDisk.INSTANCE, directory, FILE_BYTES);
        log = new LogWriter(files);
    }

    @AfterEach
    void close() throws IOException {
        log.close();
        files.close();
    }

    private ByteBuffer record(byte[] body, long position) {
        MessageDraft draft = new MessageDraft().body(body);
        ByteBuffer bytes = ByteBuffer.allocate(records.sizeOf(TOPIC, draft));
        records.write(bytes, 0, TOPIC, 0, draft);
        records.seal(bytes, 0, 0, position, 1);
        return bytes;
    }

    private long append(byte[] body) throws IOException {
        if (log.written() + record(body, 0).capacity() + RecordLayout.BLANK_BYTES > files.endOf(log.written())) {
            log.closeFile();
        }
        long position = log.written();
        log.write(position, record(body, position), false);
        return position;
    }

    private List<Long> append(int count) throws IOException {
        List<Long> positions = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            positions.add(append(("body " + i).repeat(30).getBytes(UTF_8)));
        }
        return positions;
    }

    private List<Long> scan() throws IOException {
        ranges.clear();
        List<Long> positions = new ArrayList<>();
        try (LogScanner scanner = LogScanner.rescan(
                files, new WriterRanges(List.of()), 0, (from, to) -> ranges.add(new DamagedRange(from, to)))) {
            for (RecordView record; (record = scanner.next(log.written())) != null; ) {
                positions.add(record.position());
            }
        }
        return positions;
    }

    private void overwrite(long position, byte[] bytes) throws IOException {
        try (DiskFile file = files.openToWrite(position)) {
            file.write(ByteBuffer.wrap(bytes), position % FILE_BYTES);
        }
    }

    @Test
    void filesAreNamedByTheirStartAndHaveTheirFullSize() throws IOException {
        List<Long> positions = append(60);

        assertThat(SystemDisk.INSTANCE.list(directory))
                .containsExactly("00000000000000000000", "00000000000000008192", "00000000000000016384");
        assertThat(directory.resolve("00000000000000016384")).hasSize(FILE_BYTES);
        assertThat(scan()).isEqualTo(positions);
        assertThat(ranges).isEmpty();
        assertThat(files.dataEnd()).isEqualTo(log.written());
    }

    @Test
    void damageAtAnyByteCostsOnlyItsRecord() throws IOException {
        List<Long> positions = append(3);
        byte[] valid = Files.readAllBytes(files.pathOf(0));
        for (long at = positions.get(1); at < positions.get(2); at++) {
            overwrite(at, new byte[] {(byte) (valid[(int) at] ^ 0x10)});

            assertThat(scan()).as("byte %d", at).containsExactly(positions.get(0), positions.get(2));
            assertThat(ranges).containsExactly(new DamagedRange(positions.get(1), positions.get(2)));
            overwrite(at, new byte[] {valid[(int) at]});
        }
    }

    @Test
    void aRecordInsideADamagedRecordsBodyIsIgnored() throws IOException {
        byte[] forged = record(new byte[] {1}, RecordLayout.bodyAt(0)).array();
        append(forged);
        long next = append(new byte[] {2});
        overwrite(next - 3, new byte[] {0});

        assertThat(scan()).containsExactly(next);
    }

    @Test
    void filledDamageScansCleanAndIsBackedUp() throws IOException {
        List<Long> positions = append(5);
        overwrite(positions.get(1) + 100, "damage".getBytes(UTF_8));
        scan();

        Path backup = new DamageFiller(SystemDisk.INSTANCE, files, directory.resolve("backup"))
                .fill(ranges.get(0), 1)
                .orElseThrow();

        assertThat(scan()).isEqualTo(positions);
        assertThat(ranges).isEmpty();
        assertThat(new String(Files.readAllBytes(backup), ISO_8859_1))
                .contains("damage")
                .hasSize((int) (positions.get(2) - positions.get(1)));
    }

    @Test
    void writingTheSameBytesAgainChangesNothing() throws IOException {
        List<Long> positions = append(2);
        long end = log.written();

        log.write(0, record("body 0".repeat(30).getBytes(UTF_8), 0), false);

        assertThat(log.written()).isEqualTo(end);
        assertThat(scan()).isEqualTo(positions);
    }

    @Test
    void aDeletedFileStaysReadableUntilItsReaderReleasesIt() throws IOException {
        append(60);
        try (LogReader reader = new LogReader(files, new WriterRanges(List.of()))) {
            assertThat(reader.read(0, log.written())).isTrue();

            assertThat(files.deleteOldestBelow(FILE_BYTES)).isTrue();
            files.unmapIdle();
            files.unmapIdle();

            assertThat(new String(reader.record().body(), UTF_8)).startsWith("body 0");
            reader.release();
            assertThat(reader.read(0, log.written())).isFalse();
        }
        assertThat(files.firstPosition()).isEqualTo(FILE_BYTES);
    }

    @Test
    void oneFlushCompletesAllWaiters() throws IOException {
        AtomicInteger flushes = new AtomicInteger();
        Flusher flusher = new Flusher(log, () -> {}, flushes::incrementAndGet, failure -> {});
        append(1);
        CompletableFuture<Void> first = flusher.whenFlushed();
        append(1);
        CompletableFuture<Void> second = flusher.whenFlushed();
        assertThat(first).isNotDone();

        flusher.flush();

        assertThat(List.of(first, second))
                .allSatisfy(future -> assertThat(future).isCompleted());
        assertThat(flushes).hasValue(1);
        assertThat(log.flushed()).isEqualTo(log.written());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theFilesDecideTheSizeEvenIfOneIsTruncated(int shortFile) throws IOException {
        append(60);
        try (FileChannel channel =
                FileChannel.open(files.pathOf((long) shortFile * FILE_BYTES), StandardOpenOption.WRITE)) {
            channel.truncate(1234);
        }

        try (LogFiles reopened = LogFiles.open(SystemDisk.INSTANCE, directory, 1 << 20)) {
            assertThat(reopened.fileBytes()).isEqualTo(FILE_BYTES);
        }
    }
}
