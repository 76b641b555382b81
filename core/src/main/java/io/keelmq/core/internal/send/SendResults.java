package io.keelmq.core.internal.send;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Holds the results of one event loop's batch of sends, from staging until their listeners have them. Reusable. */
final class SendResults {
    /** A list that has described more messages than this is not reused, so that its arrays are freed. */
    private static final int MAX_REUSABLE_MESSAGES = 1024;

    /** Only the first {@link #size} are in use. */
    private final List<SendResult> results = new ArrayList<>();

    private int size;
    private int largestSend;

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
        try {
            for (int index = 0; index < size; index++) {
                SendResult result = results.get(index);
                largestSend = Math.max(largestSend, result.messages());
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
        if (largestSend > MAX_REUSABLE_MESSAGES) {
            results.clear();
            largestSend = 0;
        }
    }

    private static boolean hasSameReceiver(SendResult one, SendResult other) {
        return one.connection() == other.connection() && one.listener() == other.listener();
    }
}
