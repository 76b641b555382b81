package io.keelmq.store.internal.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** The only source of chance in a simulation. */
final class Dice {
    private static final int[] SURVIVAL_PERCENTS = {0, 50, 50, 90, 100};

    private final SplittableRandom random;

    Dice(long seed) {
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

    /** How much of the unforced part of one file or directory reaches the disk. */
    int survivalPercent() {
        return oneOf(SURVIVAL_PERCENTS);
    }

    byte[] noise(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
