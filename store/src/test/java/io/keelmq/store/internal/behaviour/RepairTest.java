package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.offline.Dumper;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.offline.Problem;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the offline repair of a damaged CommitLog. */
class RepairTest extends OfflineTestBase {
    private static final int FILE_BYTES = TestStore.LOG_FILE_BYTES;

    @BeforeEach
    void fill() throws IOException {
        rig.open().fill().stop();
    }

    private void assertRepaired() throws IOException {
        assertHealthy();
        rig.open().assertAllServed();
        rig.assertStateAsFilled();
        assertThat(rig.store.counters().damagedRanges()).isZero();
        assertThat(rig.send("orders", 0).offset()).isEqualTo(700);
    }

    /** The bytes are in the size, magic, queue id, queue offset, position, body, topic, a property and the checksum. */
    @ParameterizedTest
    @ValueSource(ints = {3, 5, 15, 27, 35, 90, 102, 120, 175})
    void aDamagedRecordIsNamedSavedAndFilled(int at) throws IOException {
        TestStore.Sent lost = rig.sent.remove(400);
        Path file = rig.logFile(lost.position());
        int start = (int) (lost.position() % FILE_BYTES);
        flip(file, start + at);
        byte[] damaged = Arrays.copyOfRange(
                Files.readAllBytes(file), start, (int) (rig.sent.get(400).position() % FILE_BYTES));
        FileTime age = FileTime.fromMillis(rig.nowMillis - 3_600_000);
        Files.setLastModifiedTime(file, age);

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte, Problem::remedy)
                .containsExactly(tuple(file, (long) start, Problem.Remedy.REPAIR));

        assertThat(repair())
                .singleElement()
                .satisfies(saved -> assertThat(saved).hasBinaryContent(damaged));
        assertThat(Files.getLastModifiedTime(file)).as("retention goes by it").isEqualTo(age);
        assertRepaired();
    }

    @ParameterizedTest
    @EnumSource(names = {"DELETED", "EMPTIED", "TRUNCATED", "ZEROED", "NOISE"})
    void aLostLogFileCostsOnlyItsMessages(FileDamage fault) throws IOException {
        Path file = rig.logFile(2L * FILE_BYTES);
        fault.applyTo(List.of(file));

        VerifyReport report = verify();
        assertThat(report.problems()).extracting(Problem::file).containsOnly(file);
        DamagedRange range = report.damage().get(0);
        assertThat(range.from())
                .isGreaterThan(fault == FileDamage.TRUNCATED ? 2L * FILE_BYTES + FILE_BYTES / 7 - 200 : 0);
        rig.sent.removeIf(message -> message.position() >= range.from()
                && rig.logFile(message.position()).equals(file));

        repair();
        assertRepaired();
    }

    @Test
    void aLostEndOfTheLogKeepsItsOffsets() throws IOException {
        long lostFrom = rig.sent.get(rig.sent.size() - 5).position();
        rig.changeLog(lostFrom + 40, FILE_BYTES, b -> 0);
        rig.sent.removeIf(message -> message.position() >= lostFrom);

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte)
                .contains(tuple(rig.logFile(lostFrom), lostFrom % FILE_BYTES));

        repair();
        assertRepaired();
    }

    @Test
    void theRecordsOfTopicsAndGroupsHaveASecondCopy() throws IOException {
        rig.changeLog(0, (int) rig.sent.get(0).position(), b -> 0x55);

        repair();

        assertRepaired();
    }

    @Test
    void aTopicStaysDeletedThoughTheRecordOfThatIsDamaged() throws IOException {
        TestStore.Sent last = rig.open().send("audit", 0);
        rig.store.metadata().deleteTopic("audit");
        long behind = rig.send("orders", 1).position();
        rig.stop();
        rig.changeLog(behind - 5, 1, b -> b ^ 1);
        assertThat(verify().damage()).singleElement().matches(range -> range.from() > last.position());

        repair();

        assertHealthy();
        assertThat(rig.open().store.metadata().topics()).containsExactly(TopicConfig.of("orders", 2));
    }

    @Test
    void aQueueThatRocketMqWouldMisreadDoesNotPassUntilTheFirstFileIsGone() throws IOException {
        rig.changeLog(rig.sent.remove(0).position() + 90, 1, b -> b ^ 1);

        repair();

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte, Problem::remedy)
                .containsExactly(tuple(rig.filesUnder("consumequeue/orders/0").get(0), 0L, Problem.Remedy.OPERATOR));
        rig.open().assertAllServed();
        rig.stop();
        Files.delete(rig.logFile(0));
        rig.open().stop();
        assertHealthy();
    }

    @Test
    void garbageFarBeyondTheEndIsFilledWithoutDamagingNewRecords() throws IOException {
        long last;
        rig.open();
        do {
            last = rig.send("audit", 0).position();
        } while (last % FILE_BYTES > 1000);
        rig.stop();
        rig.changeLog(last + FILE_BYTES / 2, 1, b -> 1);
        assertThat(verify().damage()).hasSize(1);

        repair();

        List<ControlRecord> behind = new ArrayList<>();
        try (OfflineStore store = offline()) {
            new Dumper(store)
                    .log(
                            last + 1,
                            Long.MAX_VALUE,
                            new Dumper.LogVisitor() {
                                @Override
                                public boolean record(RecordView record, boolean byRocketMq) {
                                    return behind.add(ControlRecord.kindOf(record));
                                }

                                @Override
                                public boolean damage(DamagedRange range, Path file, long atByte) {
                                    throw new AssertionError(range);
                                }
                            },
                            SILENT);
        }
        assertThat(behind).containsSequence(ControlRecord.RUN_STOP, ControlRecord.RUN_START);
        assertRepaired();
    }
}
