package io.keelmq.store.internal.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** Makes all random choices of a simulation, from one seed. */
public final class SeededRandom {
    private static final int[] SURVIVAL_PERCENTS = {0, 50, 50, 90, 100};

    private final SplittableRandom random;

    public SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends included. */
    public int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    public boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    public int oneOf(int... values) {
        return values[below(values.length)];
    }

    public <T> T pick(List<T> values) {
        return values.get(below(values.size()));
    }

    /** Picks how much of the unflushed part of one file or directory survives a power loss. */
    int survivalPercent() {
        return oneOf(SURVIVAL_PERCENTS);
    }

    public byte[] noise(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
