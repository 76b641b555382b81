package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** How request headers are written; with {@code shuffled}, connections differ in their field order as clients do. */
record HeaderStyle(HeaderEncoding encoding, boolean shuffled) {
    private static final int SHUFFLED_ORDERS = 16;

    /** How many different field orders there are. */
    int orders() {
        return shuffled ? SHUFFLED_ORDERS : 1;
    }

    /** The items in one of the orders, which is the same on every run. */
    <T> List<T> arrange(List<T> items, int order) {
        if (!shuffled) {
            return items;
        }
        List<T> arranged = new ArrayList<>(items);
        Collections.shuffle(arranged, new Random(new SplittableRandom(order).nextLong()));
        return arranged;
    }
}
