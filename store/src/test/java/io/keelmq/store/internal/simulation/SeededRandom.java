package io.keelmq.store.internal.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** Makes all random choices of a simulation, from one seed. */
final class SeededRandom {
    private static final int[] SURVIVAL_PERCENTS = {0, 50, 50, 90, 100};

    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    int oneOf(int... values) {
        return values[below(values.length)];
    }

    <T> T pick(List<T> values) {
        return values.get(below(values.size()));
    }

    /** Picks how much of the unflushed part of one file or directory survives a power loss. */
    int survivalPercent() {
        return oneOf(SURVIVAL_PERCENTS);
    }

    byte[] noise(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
