package io.keelmq.store.internal.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * Models the values that a topic, group or offset may have after a crash: the last durable one, or any later. Null
 * means absent.
 */
final class PossibleValues<T> {
    static final class Value<T> extends ModelWrite {
        private final T value;

        private Value(T value) {
            this.value = value;
        }
    }

    private final List<Value<T>> history = new ArrayList<>();

    PossibleValues() {
        settle(null);
    }

    Value<T> propose(T value) {
        Value<T> proposed = new Value<>(value);
        history.add(proposed);
        return proposed;
    }

    /** Makes this the only possible value, because it is on disk. */
    void settle(T value) {
        history.clear();
        propose(value).writtenAt = ModelWrite.LONG_AGO;
    }

    List<T> possible() {
        List<T> values = new ArrayList<>();
        for (Value<T> value : history) {
            if (value.isCertain()) {
                values.clear();
            }
            values.add(value.value);
        }
        return values;
    }

    void requireAndSettle(T found, Object name) {
        List<T> possible = possible();
        Violation.unless(possible.contains(found), "%s is %s, and should be one of %s", name, found, possible);
        settle(found);
    }

    void losePower(long flushedAt) {
        history.forEach(value -> value.losePower(flushedAt));
    }
}
