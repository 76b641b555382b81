package io.keelmq.store.internal.state;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds the broker settings that operators have changed at run time. The dispatcher updates it, and any thread may read
 * it.
 */
public final class SettingsState {
    private final Map<String, StateChange.PutSetting> byKey = new ConcurrentHashMap<>();
    private volatile Runnable listener = () -> {};

    SettingsState() {}

    void apply(StateChange.PutSetting put) {
        StateChange.PutSetting old = put.value().isEmpty() ? byKey.remove(put.key()) : byKey.put(put.key(), put);
        if (!put.equals(old)) {
            listener.run();
        }
    }

    public Map<String, StateChange.PutSetting> all() {
        return Map.copyOf(byKey);
    }

    /** Sets the one listener. It runs inside the dispatcher, so a setting takes effect before any later record does. */
    public void onChange(Runnable value) {
        listener = value;
    }
}
