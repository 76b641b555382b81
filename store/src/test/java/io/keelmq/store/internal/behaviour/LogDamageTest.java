package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that damage in the CommitLog loses only the damaged messages, and that their offsets are not reused. */
class LogDamageTest extends StoreTestBase {
    enum Restart {
        AFTER_STOP,
        AFTER_KILL,
        WITH_ONLY_THE_LOG
    }

    private void end(Restart how) throws IOException {
        if (how == Restart.AFTER_STOP) {
            rig.stop();
        } else {
            rig.kill();
        }
        if (how == Restart.WITH_ONLY_THE_LOG) {
            rig.keepOnlyTheLog();
        }
    }

    /** The bytes are in the size, magic, queue id, queue offset, position, body, topic, a property and the checksum. */
    static Stream<Object[]> damagedBytes() {
        return Arrays.stream(Restart.values())
                .flatMap(how ->
                        IntStream.of(3, 5, 15, 27, 35, 90, 102, 120, 175).mapToObj(at -> new Object[] {how, at}));
    }

    @ParameterizedTest(name = "{0}, byte {1}")
    @MethodSource("damagedBytes")
    void aFlippedBitCostsOneMessageAndItsOffsetIsNotReused(Restart how, int at) throws IOException {
        rig.open().fill();
        TestStore.Sent old = rig.sent.get(400);
        TestStore.Sent last = rig.send("orders", 1);
        end(how);
        rig.changeLog(old.position() + at, 1, b -> b ^ 1);
        rig.changeLog(last.position() + at, 1, b -> b ^ 1);
        rig.sent.removeAll(List.of(old, last));

        rig.open().assertAllServed();

        assertThat(rig.byKey(old.topic(), old.body())).isEmpty();
        assertThat(rig.store.reader().byPosition(old.position()).join()).isEmpty();
        assertThat(rig.store.counters().damagedRanges()).isEqualTo(2);
        rig.assertStateAsFilled();
        end(Restart.WITH_ONLY_THE_LOG);
        assertThat(rig.open().send("orders", 1).offset()).isEqualTo(last.offset() + 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 30, 92, 110, 170})
    void aTornTailIsBackedUpAndFilled(int writtenBytes) throws IOException {
        rig.open().fill();
        long torn = rig.offer("orders", 0, "never-acknowledged").sent().position();
        rig.kill();
        rig.changeLog(torn + writtenBytes, 1000, b -> 0);
        byte[] bytes = Arrays.copyOfRange(
                Files.readAllBytes(rig.logFile(torn)),
                (int) (torn % TestStore.LOG_FILE_BYTES),
                (int) (torn % TestStore.LOG_FILE_BYTES) + writtenBytes);

        rig.open().send("orders", 0);

        rig.assertAllServed();
        assertThat(Files.readAllBytes(rig.filesUnder("keel/damaged").get(0))).startsWith(bytes);
        end(Restart.WITH_ONLY_THE_LOG);
        rig.open().assertAllServed();
        assertThat(rig.store.counters().damagedRanges()).isZero();
    }

    @ParameterizedTest
    @EnumSource(Restart.class)
    void aMissingSegmentCostsOnlyItsOwnMessages(Restart how) throws IOException {
        rig.open().fill();
        end(how);
        Path missing = rig.logFile(2L * TestStore.LOG_FILE_BYTES);
        Files.delete(missing);
        assertThat(rig.sent.removeIf(message -> rig.logFile(message.position()).equals(missing)))
                .isTrue();

        rig.open().assertAllServed();

        assertThat(rig.send("orders", 0).offset()).isEqualTo(700);
    }

    @Test
    void queueFilesAndConfigRestoreTheOffsetsAndStateOfALostTail() throws IOException {
        rig.open().fill().stop();
        long lostFrom = rig.sent.get(rig.sent.size() - 5).position();
        rig.changeLog(lostFrom, TestStore.LOG_FILE_BYTES, b -> 0);
        rig.sent.removeIf(message -> message.position() >= lostFrom);

        rig.open().assertAllServed();

        rig.assertStateAsFilled();
        assertThat(rig.send("orders", 0).offset()).isEqualTo(700);
    }

    @Test
    void messagesWhoseTopicRecordIsLostGetATopic() throws IOException {
        rig.open().fill();
        end(Restart.WITH_ONLY_THE_LOG);
        rig.changeLog(0, (int) rig.sent.get(0).position(), b -> 0);

        rig.open();

        assertThat(rig.store.metadata().topics())
                .containsExactly(TopicConfig.of("audit", 1), TopicConfig.of("orders", 2));
        rig.assertAllServed();
    }

    @Test
    void anOffsetBeyondTheEndIsMovedToTheEnd() throws IOException {
        rig.open().fill().store.offsets().commit("billing", "audit", 0, 5000);
        rig.stop();

        assertThat(rig.open().store.offsets().committed("billing", "audit", 0)).hasValue(70);
    }
}
