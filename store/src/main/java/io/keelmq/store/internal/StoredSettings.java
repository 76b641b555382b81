package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.state.SettingsState;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Stores in the CommitLog the broker settings that operators change at run time. The store does not interpret them.
 * Thread-safe.
 */
public final class StoredSettings {
    private final SettingsState state;
    private final StateWriter writer;
    private final DiskGuard diskGuard;
    private final LogWriter log;

    StoredSettings(SettingsState state, StateWriter writer, DiskGuard diskGuard, LogWriter log) {
        this.state = state;
        this.writer = writer;
        this.diskGuard = diskGuard;
        this.log = log;
    }

    public Map<String, StateChange.PutSetting> all() {
        return state.all();
    }

    /** See {@link SettingsState#onChange}. */
    public void onChange(Runnable listener) {
        state.onChange(listener);
    }

    /** Blocks until the values are on disk. {@code fileValues} has the settings file's values for the same keys. */
    public void put(Map<String, String> values, Map<String, String> fileValues) throws IOException {
        diskGuard.releaseHeadroomIfFull(); // a shorter retention is how an operator frees a full disk
        writer.commit(() -> values.entrySet().stream()
                .<StateChange>map(one -> new StateChange.PutSetting(
                        one.getKey(), one.getValue(), log.written(), fileValues.getOrDefault(one.getKey(), "")))
                .toList());
    }

    /** Removes the setting, unless it has been changed again. */
    public void remove(StateChange.PutSetting setting) throws IOException {
        writer.commit(() -> setting.equals(all().get(setting.key()))
                ? List.of(new StateChange.PutSetting(setting.key(), "", setting.id(), ""))
                : List.of());
    }
}
