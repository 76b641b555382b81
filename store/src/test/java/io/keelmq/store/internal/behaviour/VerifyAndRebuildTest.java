package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.offline.Problem;
import io.keelmq.store.internal.offline.SizeOverrides;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the offline verifier locates damage in derived files, and that a rebuild fixes it. */
class VerifyAndRebuildTest extends OfflineTestBase {
    @Test
    void aHealthyStorePassesWithAllCounted() throws IOException {
        rig.open().fill().stop();
        given = SizeOverrides.NONE;

        VerifyReport report = verify();

        assertThat(report.problems()).isEmpty();
        assertThat(report.messages()).isEqualTo(rig.sent.size());
        assertThat(report.queues()).isEqualTo(3);
        assertThat(report.indexEntries()).as("id, key and tag").isEqualTo(3L * rig.sent.size());
    }

    @Test
    void deletionsPurgesAndExpiryAreNoDamage() throws IOException {
        rig.open().fill().store.metadata().deleteTopic("audit");
        rig.store.metadata().putTopic(TopicConfig.of("audit", 1));
        rig.store.metadata().purgeTopic("orders");
        rig.sent.clear();
        rig.send("audit", 0);
        rig.send("orders", 0);
        rig.stop();
        assertHealthy();

        Files.delete(rig.logFile(0));
        rig.open().stop();
        assertHealthy();

        rebuild();
        assertHealthy();
        rig.open().assertAllServed();
    }

    static Stream<Object[]> faults() {
        return Stream.of(
                        "consumequeue/orders/0",
                        "index",
                        "keel/queue-sums",
                        "keel/index-sums",
                        "keel/checkpoint",
                        "checkpoint",
                        "config")
                .flatMap(path -> Arrays.stream(FileDamage.values())
                        // There is only one file.
                        .filter(fault -> fault != FileDamage.MISDIRECTED || !path.endsWith("checkpoint"))
                        // The flipped bit would be beyond the checksums.
                        .filter(fault -> fault != FileDamage.ONE_BIT || !path.endsWith("sums"))
                        .map(fault -> new Object[] {path, fault}));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("faults")
    void aDamagedDerivedFileIsNamedAndRebuilt(String path, FileDamage fault) throws IOException {
        rig.open().fill().stop();
        fault.applyTo(rig.filesUnder(path));
        Path named =
                rig.root.resolve(path.replace("keel/queue-sums", "consumequeue").replace("keel/index-sums", "index"));

        assertThat(verify().problems())
                .isNotEmpty()
                .allSatisfy(problem -> assertThat(problem.file()).startsWithRaw(named));

        rebuild();
        assertHealthy();
        assertThat(rig.root.resolve("config/consumerOffset.json")).content().contains("\"orders@billing\":{0:42}");
    }

    /** The bytes are in the position, the size and the tag. */
    @ParameterizedTest
    @ValueSource(ints = {7, 11, 19})
    void aWrongQueueEntryIsNamedByItsByte(int inEntry) throws IOException {
        rig.open().fill().stop();
        Path file = rig.filesUnder("consumequeue/orders/0").get(1);
        flip(file, 5 * 20 + inEntry);

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte, Problem::what)
                .contains(tuple(file, 100L, "offset 305 of orders/0 has an entry that does not match its record"));
    }

    /** The bytes are in the header, a slot, and an entry's hash, position and link. */
    @ParameterizedTest
    @CsvSource({"31, 0", "51, 48", "343, 340", "351, 340", "359, 340"})
    void aWrongPartOfTheIndexIsNamedByItsByte(int at, long named) throws IOException {
        rig.open().fill().stop();
        Path file = rig.filesUnder("index").get(1);
        flip(file, at);

        assertThat(verify().problems())
                .extracting(Problem::file, Problem::atByte)
                .contains(tuple(file, named));
    }

    @Test
    void aCrashIsReportedAsSuchAndNotAsDamage() throws IOException {
        rig.open().fill().run(StoreTask.DISPATCH, StoreTask.CHECKPOINT);
        rig.send("orders", 0);
        rig.kill();

        assertThat(verify().problems()).extracting(Problem::file).containsExactly(rig.root.resolve("abort"));

        rebuild();
        assertHealthy();
        rig.open().assertAllServed();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRebuildFinishesOneThatTheBrokerLeftUndone(boolean checkpointIsLost) throws IOException {
        rig.open().fill().stop();
        rig.delete("consumequeue");
        rig.open().faults.full = true;
        assertThatThrownBy(() -> rig.run(StoreTask.REPAIR)).hasMessageContaining("No space left");
        rig.kill();
        if (checkpointIsLost) {
            rig.delete("keel/checkpoint");
        }

        rebuild();

        assertHealthy();
        rig.open().assertAllServed();
    }

    @Test
    void aRebuildNeedsOnlyTheLog() throws IOException {
        rig.open().fill().stop();
        rig.keepOnlyTheLog();

        rebuild();

        assertHealthy();
        rig.open().assertAllServed();
        rig.assertStateAsFilled();
    }

    @Test
    void onlyARebuildChangesQueueAndIndexFileSizes() throws IOException {
        rig.open().fill().stop();
        given = new SizeOverrides(null, 100, 10, 5000);
        assertThatThrownBy(this::verify).hasMessageContaining("only rebuild changes them");

        rebuild();

        assertHealthy();
        assertThat(rig.filesUnder("consumequeue/orders/0")).hasSize(7);
        assertThat(rig.filesUnder("index")).hasSize(1);
        rig.open().assertAllServed();
    }

    @Test
    void anIndexOfUnknownLayoutIsNotGuessedAt() throws IOException {
        rig.open().fill().stop();
        rig.delete("keel/checkpoint");
        given = SizeOverrides.NONE;
        Map<Path, String> before = rig.fingerprint();

        assertThatThrownBy(this::rebuild).hasMessageContaining("--index-slots");

        assertThat(rig.fingerprint()).isEqualTo(before);
    }
}
