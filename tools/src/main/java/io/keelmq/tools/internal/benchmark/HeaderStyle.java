package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * Describes how the benchmark writes request headers. With {@code shuffled}, connections use different field orders, as
 * real clients do.
 */
record HeaderStyle(HeaderEncoding encoding, boolean shuffled) {
    private static final int SHUFFLED_ORDERS = 16;

    /** Returns the number of different field orders. */
    int orders() {
        return shuffled ? SHUFFLED_ORDERS : 1;
    }

    /** Returns the items in the given order, which is the same on every run. */
    <T> List<T> arrange(List<T> items, int order) {
        if (!shuffled) {
            return items;
        }
        List<T> arranged = new ArrayList<>(items);
        Collections.shuffle(arranged, new Random(new SplittableRandom(order).nextLong()));
        return arranged;
    }
}
