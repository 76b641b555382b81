package io.keelmq.store.internal.simulation;

import java.util.ArrayList;
import java.util.List;

/** The values that a topic, group or offset may have: the last certain one, or any later. Null stands for absent. */
final class Setting<T> {
    static final class Value<T> extends Fact {
        private final T value;

        private Value(T value) {
            this.value = value;
        }
    }

    private final List<Value<T>> history = new ArrayList<>();

    Setting() {
        settle(null);
    }

    Value<T> propose(T value) {
        Value<T> proposed = new Value<>(value);
        history.add(proposed);
        return proposed;
    }

    /** From now on it has this value, and on the disk too. */
    void settle(T value) {
        history.clear();
        propose(value).writtenAt = Fact.LONG_AGO;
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
