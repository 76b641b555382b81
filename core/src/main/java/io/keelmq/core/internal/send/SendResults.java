package io.keelmq.core.internal.send;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Holds the results of one event loop's batch of sends, from staging until their listeners have them. Reusable. */
final class SendResults {
    /** Once batches have grown the results to hold more offsets than this in all, they are dropped to free the heap. */
    private static final int MAX_POOLED_OFFSETS = 16 << 10;

    /** Only the first {@link #size} are in use. */
    private final List<SendResult> results = new ArrayList<>();

    private int size;

    int size() {
        return size;
    }

    SendResult get(int index) {
        return results.get(index);
    }

    SendResult add() {
        if (size == results.size()) {
            results.add(new SendResult());
        }
        return results.get(size++);
    }

    void removeLast() {
        results.get(--size).clear();
    }

    void forEach(Consumer<SendResult> action) {
        results.subList(0, size).forEach(action);
    }

    /** Hands each result to its listener, and empties the list. */
    void report() {
        boolean hadBatch = false;
        try {
            for (int index = 0; index < size; index++) {
                SendResult result = results.get(index);
                hadBatch |= result.messages() > 1;
                result.listener().onResult(result);
                if (index + 1 == size || !hasSameReceiver(result, results.get(index + 1))) {
                    result.listener().endOfResults(result.connection());
                }
            }
        } finally {
            while (size > 0) {
                removeLast();
            }
        }
        if (hadBatch && pooledOffsets() > MAX_POOLED_OFFSETS) {
            results.clear();
        }
    }

    private int pooledOffsets() {
        int offsets = 0;
        for (int index = 0; index < results.size(); index++) {
            offsets += results.get(index).offsetCapacity();
        }
        return offsets;
    }

    private static boolean hasSameReceiver(SendResult one, SendResult other) {
        return one.connection() == other.connection() && one.listener() == other.listener();
    }
}
