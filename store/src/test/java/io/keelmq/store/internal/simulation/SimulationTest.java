package io.keelmq.store.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs {@code -Dseeds=N} crash simulations of the store, starting at {@code -Dseed=FIRST}. With one seed, a failure
 * lists everything that happened.
 */
class SimulationTest {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final long FIRST_SEED = Long.getLong("seed", 0);

    @Test
    void keepsItsPromises() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            play(seed, SimulatedMachine.Sabotage.NONE);
        }
    }

    @Test
    void anAcknowledgementOfAnExportedLeaseDoesNotWaitForAFlush() {
        play(50_020, SimulatedMachine.Sabotage.NONE);
    }

    @Test
    void decisionsThatWaitForARepairKeepTheirOrder() {
        play(10_462, SimulatedMachine.Sabotage.NONE);
    }

    @Test
    @Tag("slow")
    void keepsItsPromisesOnMoreSeeds() {
        for (long seed = 150; seed < 1000; seed++) {
            play(seed, SimulatedMachine.Sabotage.NONE);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FILE_FLUSH", "DIRECTORY_FLUSH"})
    void noticesAFlushThatDoesNothing(SimulatedMachine.Sabotage sabotage) {
        long caught = LongStream.range(0, 40)
                .mapToObj(seed -> catchThrowable(() -> play(seed, sabotage)))
                .filter(failure -> failure != null && failure.getCause() instanceof Violation)
                .count();

        assertThat(caught).isGreaterThan(20);
    }

    @Test
    void aSeedAlwaysPlaysTheSame() {
        assertRepeatable(0, 15);
    }

    @Test
    @Tag("slow")
    void moreSeedsAlwaysPlayTheSame() {
        assertRepeatable(15, 150);
    }

    private static void assertRepeatable(long fromSeed, long toSeed) {
        for (long seed = fromSeed; seed < toSeed; seed++) {
            assertThat(play(seed, SimulatedMachine.Sabotage.NONE))
                    .isEqualTo(play(seed, SimulatedMachine.Sabotage.NONE));
        }
    }

    /** Returns what happened. */
    private static List<String> play(long seed, SimulatedMachine.Sabotage sabotage) {
        List<String> trace = new ArrayList<>();
        try {
            new Simulation(seed, sabotage, trace::add).play();
            return trace;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("""
                    Seed %d: %s
                    To repeat it: mvn -pl store -am test -Dquick -Dtest=SimulationTest#keepsItsPromises \
                    -Dsurefire.failIfNoSpecifiedTests=false -Dseeds=1 -Dseed=%d
                    %s""".formatted(seed, e, seed, SEEDS == 1 ? String.join("\n", trace) : ""), e);
        }
    }
}
