package io.keelmq.broker.internal.settings;

import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.store.internal.StoredSettings;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and changes the broker's settings at run time. Thread-safe.
 *
 * <p>A changed setting is a record in the CommitLog, so it survives restarts and failovers. It overrides the settings
 * file until an operator edits the same key there.
 */
public final class LiveSettings implements RuntimeSettings {
    private static final Logger LOG = LoggerFactory.getLogger(LiveSettings.class);

    private final StartupSettings atStart;
    private final LiveSettingBindings keys;
    private final StoredSettings stored;
    private final SettingBaselines baselines;

    /** The live settings whose keys were edited in the settings file before this start. */
    private final Set<StateChange.PutSetting> overridden;

    private volatile Map<String, String> liveValues = Map.of();

    /** Applies the stored settings. Call it before the store starts. */
    public LiveSettings(
            StartupSettings atStart, LiveSettingBindings keys, StoredSettings stored, SettingBaselines baselines) {
        this.atStart = atStart;
        this.keys = keys;
        this.stored = stored;
        this.baselines = baselines;
        overridden = stored.all().values().stream().filter(this::wasEditedSince).collect(Collectors.toSet());
        overridden.forEach(setting -> LOG.warn(
                "{} was edited to {} after it had been set to {} at run time; the edit wins",
                setting.key(),
                atStart.given(setting.key()),
                setting.value()));
        applyStored();
        stored.onChange(this::applyStored);
    }

    /** Removing a line does not count as an edit, because falling back to a default could delete data. */
    private boolean wasEditedSince(StateChange.PutSetting setting) {
        String given = atStart.given(setting.key());
        // A node of a replica set reopens its store while it runs, and by then the file may have changed again.
        boolean fileIsLoaded = given.equals(atStart.currentFileValues().get().get(setting.key()));
        return fileIsLoaded && !baselines.of(setting).orElse(given).equals(given);
    }

    private synchronized void applyStored() {
        Map<String, String> values = new HashMap<>();
        for (StateChange.PutSetting setting : stored.all().values()) {
            if (baselines.of(setting).isEmpty()) {
                baselines.save(setting, atStart.currentFileValues().get().getOrDefault(setting.key(), ""));
            }
            if (!overridden.contains(setting)) {
                values.put(setting.key(), setting.value());
            }
        }
        for (LiveSettingBindings.Key<?> key : keys.all()) {
            String value = values.get(key.name());
            if (!Objects.equals(value, liveValues.get(key.name()))) {
                key.set(value);
                LOG.info(
                        "{} is {}",
                        key.name(),
                        value == null ? "back at its value from the start" : value + ", set at run time");
            }
        }
        liveValues = values;
    }

    /**
     * Deletes the stored settings that a file edit has overridden, so that they cannot return. The store must be
     * writable.
     */
    public void removeOverridden() throws IOException {
        for (StateChange.PutSetting setting : overridden) {
            stored.remove(setting);
        }
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new LinkedHashMap<>(atStart.values());
        all.putAll(liveValues);
        return all;
    }

    @Override
    public Map<String, String> sources() {
        Map<String, String> live = liveValues;
        Map<String, String> sources = all();
        sources.replaceAll((key, value) ->
                live.containsKey(key) ? "config set" : atStart.origins().getOrDefault(key, "default"));
        return sources;
    }

    @Override
    public Map<String, String> allInBytes() {
        Map<String, String> all = all();
        all.replaceAll((key, value) -> {
            Setting<?> setting = SettingsTable.find(key);
            return setting != null && setting.type() instanceof ValueType.Size size
                    ? size.parse(value).map(String::valueOf).orElse(value)
                    : value;
        });
        return all;
    }

    @Override
    public List<String> liveKeys() {
        return keys.all().stream().map(LiveSettingBindings.Key::name).toList();
    }

    @Override
    public Map<String, String> set(Map<String, String> changes) throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        changes.forEach((name, text) -> {
            LiveSettingBindings.Key<?> key = keys.require(name);
            String value = key.normalize(text);
            keys.check(key, value);
            values.put(key.name(), value);
        });
        stored.put(values, atStart.currentFileValues().get());
        return values;
    }

    @Override
    public Map<String, String> unset(String name) throws IOException {
        String key = keys.require(name).name();
        StateChange.PutSetting setting = stored.all().get(key);
        if (setting != null) {
            stored.remove(setting);
        }
        return Map.of(key, all().getOrDefault(key, ""));
    }
}
