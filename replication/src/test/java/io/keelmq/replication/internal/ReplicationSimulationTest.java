package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keelmq.store.internal.simulation.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs {@code -Dseeds=N} simulations of a replica set, starting at {@code -Dseed=FIRST}. With one seed, a failure lists
 * everything that happened.
 */
class ReplicationSimulationTest {
    private static final int SEEDS = Integer.getInteger("seeds", 4);
    private static final long FIRST_SEED = Long.getLong("seed", 0);

    @Test
    void keepsItsPromises() {
        LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).forEach(seed -> play(seed, false, new ArrayList<>()));
    }

    @Test
    @Tag("slow")
    void keepsItsPromisesOnMoreSeedsWithSeveralEntriesInFlight() {
        assertThat(LongStream.range(4, 150)
                        .mapToInt(seed -> play(seed, false, new ArrayList<>()))
                        .max()
                        .orElseThrow())
                .isGreaterThan(2);
    }

    @Test
    @Tag("slow")
    void noticesAFlushThatDoesNothing() {
        assertThat(LongStream.range(0, 20).mapToObj(seed -> catchThrowable(() -> play(seed, true, new ArrayList<>()))))
                .filteredOn(failure -> failure != null && failure.getCause() instanceof Violation)
                .hasSizeGreaterThan(5);
    }

    @Test
    @Tag("slow")
    void aSeedAlwaysPlaysTheSame() {
        for (long seed = 0; seed < 10; seed++) {
            List<String> first = new ArrayList<>();
            List<String> second = new ArrayList<>();
            play(seed, false, first);
            play(seed, false, second);
            assertThat(second).isEqualTo(first);
        }
    }

    private static int play(long seed, boolean ignoresFlushes, List<String> trace) {
        try {
            return new ReplicationSimulation(seed, ignoresFlushes, trace::add).play();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("""
                    Seed %d: %s
                    To repeat it: mvn -pl replication -am test -Dquick -Dtest=ReplicationSimulationTest#keepsItsPromises \
                    -Dsurefire.failIfNoSpecifiedTests=false -Dseeds=1 -Dseed=%d
                    %s""".formatted(seed, e, seed, SEEDS == 1 ? String.join("\n", trace) : ""), e);
        }
    }
}
