package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests damage detection on a Raft log that Ratis has written in two terms, so it has a closed and an open segment. */
class RaftLogRecoveryTest {
    private static final String NODE = "recovering";
    private static final List<Peer> ALONE = List.of(new Peer(NODE, new Endpoint("127.0.0.1", 1)));

    @TempDir
    static Path written;

    @TempDir
    Path folder;

    private RaftLogFiles files;
    private RaftLogRecovery recovery;
    private Path current;
    private SegmentScan closed;
    private SegmentScan open;

    private static RatisServerManager serversIn(Path folder) throws IOException {
        WakeUpSignal wakeUp = new WakeUpSignal();
        EntryApplier applier = new EntryApplier(NODE, wakeUp);
        return new RatisServerManager(
                new ReplicaSetConfig(
                        NODE, ALONE, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1 << 20, null),
                new RaftLogFiles(SystemDisk.INSTANCE, folder),
                new PeerTls(null),
                () -> new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), wakeUp));
    }

    @BeforeAll
    static void write() throws IOException {
        byte[] body = new byte[700];
        Arrays.fill(body, (byte) 'x');
        for (int term = 1; term <= 2; term++) {
            try (RatisServerManager servers = serversIn(written)) {
                servers.startMember(ALONE);
                await().atMost(Duration.ofSeconds(40)).until(servers.current().info()::isLeaderReady);
                for (int i = 0; i < 4; i++) {
                    servers.current()
                            .submit(new RaftEntry.Records(7, 0, ByteBuffer.wrap(body)), Duration.ofMinutes(1))
                            .join();
                }
            }
        }
    }

    @BeforeEach
    void copy() throws IOException {
        try (Stream<Path> paths = Files.walk(written)) {
            for (Path path : paths.skip(1).toList()) {
                Files.copy(path, folder.resolve(written.relativize(path)));
            }
        }
        files = new RaftLogFiles(SystemDisk.INSTANCE, folder);
        recovery = new RaftLogRecovery(files, NODE);
        current = folder.resolve(RatisConfig.GROUP.getUuid() + "/current");
        closed = files.scan().get(0);
        open = files.scan().get(1);
        assertThat(open.head().lastIndex()).isEqualTo(9);
    }

    private Path pathOf(SegmentScan segment) {
        return current.resolve(segment.file().name());
    }

    private void change(SegmentScan segment, UnaryOperator<byte[]> change) throws IOException {
        Files.write(pathOf(segment), change.apply(Files.readAllBytes(pathOf(segment))));
    }

    private void flip(SegmentScan segment, int at) throws IOException {
        change(segment, bytes -> {
            bytes[at] ^= 0x41;
            return bytes;
        });
    }

    private void zero(SegmentScan segment, int from, int to) throws IOException {
        change(segment, bytes -> {
            Arrays.fill(bytes, from, to, (byte) 0);
            return bytes;
        });
    }

    /** Every byte of the header, the first entry and the last entry's checksum, and a sample of the rest. */
    private static int[] placesIn(SegmentScan segment) {
        return IntStream.range(0, segment.dataEnd())
                .filter(at -> at < 64 || at % 97 == 0 || at > segment.dataEnd() - 8)
                .toArray();
    }

    private void flushedUpTo(long index) throws IOException {
        files.saveFlushRecord(files.flushRecord().orElseThrow().withIndex(index));
    }

    private long lastIndexInRatis() throws IOException {
        try (RatisServerManager servers = serversIn(folder)) {
            servers.startMember(ALONE);
            return servers.current().log().getNextIndex() - 1;
        }
    }

    @Test
    void aChangeOfAnyFlushedByteIsDamageAndNothingIsTruncated() throws IOException {
        for (SegmentScan segment : List.of(closed, open)) {
            for (int at : placesIn(segment)) {
                flip(segment, at);
                assertThat(recovery.recover(-1))
                        .as("byte %d of %s", at, segment.file())
                        .isPresent();
                flip(segment, at);
            }
        }
        assertThat(recovery.recover(-1)).isEmpty();
        assertThat(files.scan()).containsExactly(closed, open);
    }

    @Test
    void aShortenedOrMissingSegmentIsDamage() throws IOException {
        for (SegmentScan segment : List.of(closed, open)) {
            byte[] whole = Files.readAllBytes(pathOf(segment));
            for (int length : placesIn(segment)) {
                Files.write(pathOf(segment), Arrays.copyOf(whole, length));
                assertThat(recovery.recover(-1))
                        .as("%d bytes of %s", length, segment.file())
                        .isPresent();
            }
            Files.delete(pathOf(segment));
            assertThat(recovery.recover(-1)).isPresent();
            Files.write(pathOf(segment), whole);
        }
    }

    @Test
    void aChangedOrMissingTermOrVoteIsDamage() throws IOException {
        Path metadata = current.resolve("raft-meta");
        String text = Files.readString(metadata);
        for (String changed : List.of(
                "", text.replace("term=2", "term=1"), text.replace("term=2", "term=#"), text.replace(NODE, "other"))) {
            Files.writeString(metadata, changed);
            assertThat(recovery.recover(-1)).get().asString().contains("raft-meta");
        }
        Files.delete(metadata);
        assertThat(recovery.recover(-1)).get().asString().contains("raft-meta");

        assertThat(recovery.acceptLoss(CommittedState.NOTHING, folder.resolve("archive")))
                .isEqualTo(9);
        assertThat(files.vote()).contains(new RaftLogFiles.Vote(2, NODE));
    }

    @Test
    void aTornWriteIsRemovedAlsoIfItsLaterSectorsReachedTheDisk() throws IOException {
        flushedUpTo(6);
        zero(open, 1024, 1536);

        assertThat(recovery.recover(-1)).isEmpty();

        assertThat(files.scan().get(1).isIntact()).isTrue();
        assertThat(files.scan().get(1).head().lastIndex()).isEqualTo(6);
        assertThat(lastIndexInRatis()).isGreaterThanOrEqualTo(6);
    }

    @Test
    void anythingAfterTheLastFlushedEntryIsATornWrite() throws IOException {
        change(open, bytes -> {
            byte[] longer = Arrays.copyOf(bytes, open.head().to() + 300);
            Arrays.fill(longer, open.head().to(), longer.length, (byte) 0xA7);
            return longer;
        });

        assertThat(recovery.recover(-1)).isEmpty();
        assertThat(files.scan()).containsExactly(closed, open);
    }

    @Test
    void validEntriesAfterABadOneShowDamageAlsoWithoutAFlushRecord() throws IOException {
        Files.delete(files.flushRecordPath());
        flip(open, 1100);
        assertThat(recovery.recover(-1)).isPresent();

        flip(open, 1100);
        assertThat(recovery.recover(-1)).isEmpty();
        assertThat(files.flushRecord().orElseThrow().index()).isEqualTo(9);
    }

    @Test
    void aLostEndThatTheSavedStateCoversIsNoLoss() throws IOException {
        flip(open, open.head().to() - 10);

        assertThat(recovery.recover(8)).isPresent();
        assertThat(recovery.recover(9)).isEmpty();
        assertThat(files.scan()).isEmpty();
    }

    @Test
    void anAcceptedLossKeepsWhatContinuesTheSavedState() throws IOException {
        flip(closed, 1100); // entry 2
        flip(open, open.head().to() - 10);

        assertThat(recovery.acceptLoss(CommittedState.NOTHING.at(1, 2), folder.resolve("archive")))
                .isEqualTo(8);

        assertThat(recovery.recover(2)).isEmpty();
        assertThat(files.scan()).extracting(segment -> segment.file().name()).containsExactly("log_3-4", "log_5-8");
        assertThat(folder.resolve("archive").resolve(open.file().name())).exists();
    }

    @Test
    void aTruncationByANewLeaderIsNotTakenForDamage() throws IOException {
        try (FlushRecorder recorder = new FlushRecorder(files)) {
            recorder.truncating(3, 3);
            recorder.flushed(9, 2); // a late response to the old leader
        }
        Files.delete(pathOf(open));
        change(
                closed,
                bytes -> Arrays.copyOf(
                        bytes,
                        SegmentScan.of(closed.file(), Arrays.copyOf(bytes, 1700))
                                .head()
                                .to()));

        assertThat(recovery.recover(-1)).isEmpty();
        assertThat(files.scan())
                .singleElement()
                .satisfies(left -> assertThat(left.head().lastIndex()).isEqualTo(2));
    }

    @Test
    void failedStartsOfRatisKeepNoDirectMemory() throws IOException {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .findAny()
                .orElseThrow();
        long before = direct.getMemoryUsed();
        flip(closed, 1100);
        try (RatisServerManager servers = serversIn(folder)) {
            for (int i = 0; i < 6; i++) {
                assertThatThrownBy(() -> servers.startMember(ALONE)).hasMessageContaining("Ratis did not start");
            }
        }
        await().untilAsserted(() -> {
            System.gc();
            assertThat(direct.getMemoryUsed() - before).isLessThan(40L << 20);
        });
    }
}
