package io.keelmq.broker.internal.settings;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The value of each setting: the last one given, or its default. */
final class SettingValues {
    private static final int MAX_UNKNOWN_KEYS = 100;

    private record Given(SettingEntry entry, Object value) {}

    private final Map<String, Given> byKey = new HashMap<>();

    private SettingValues() {}

    /** Judges every entry that no later one replaces, so that one run reports all that is wrong. */
    static SettingValues of(List<SettingEntry> entries, ValidationReport findings) {
        Map<String, SettingEntry> last = new LinkedHashMap<>();
        for (SettingEntry entry : entries) {
            last.put(SettingEntry.fold(entry.key()), entry);
        }
        SettingValues values = new SettingValues();
        List<SettingEntry> unknown = new ArrayList<>();
        for (SettingEntry entry : last.values()) {
            Setting<?> setting = SettingsTable.find(entry.key());
            if (setting != null) {
                values.set(setting, entry, findings);
            } else if (!judgeRocketMqKey(entry, findings)) {
                unknown.add(entry);
            }
        }
        for (SettingEntry entry : entries) {
            Given winner = values.givenFor(entry.key());
            if (winner != null && !winner.entry().value().equals(entry.value())) {
                findings.note(entry.aboutValue() + ", but " + winner.entry().origin() + " overrides it");
            }
        }
        if (unknown.size() > MAX_UNKNOWN_KEYS) {
            findings.error(unknown.get(0).about() + " is the first of " + unknown.size()
                    + " unknown keys; is this a settings file?");
        } else {
            unknown.forEach(entry -> reportUnknown(entry, findings));
        }
        return values;
    }

    /** For a setting that has a default. */
    <T> T get(Setting<T> setting) {
        return given(setting).orElse(requireNonNull(setting.defaultValue()));
    }

    @SuppressWarnings("unchecked") // set() stores what the setting's own type has parsed
    <T> Optional<T> given(Setting<T> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? Optional.empty() : Optional.of((T) given.value());
    }

    /** As it was written; empty if it was not given. */
    String text(Setting<?> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? "" : given.entry().value();
    }

    /** The start of a message about the setting: where it was given, and its key. */
    String about(Setting<?> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? setting.key() + " (by default)" : given.entry().about();
    }

    /** Empty if the setting is unset and has no default. */
    <T> String show(Setting<T> setting) {
        Optional<T> value = given(setting);
        return value.isPresent() ? setting.type().show(value.get()) : setting.showDefault();
    }

    /** For each key that was given, its value as {@link #show} has it. */
    Map<String, String> givenValues() {
        return SettingsTable.all().stream()
                .filter(setting -> byKey.containsKey(setting.key()))
                .collect(Collectors.toMap(Setting::key, this::show));
    }

    /** For each key that was given, where. */
    Map<String, String> origins() {
        return byKey.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, one -> one.getValue().entry().origin()));
    }

    private @Nullable Given givenFor(String key) {
        Setting<?> setting = SettingsTable.find(key);
        return setting == null ? null : byKey.get(setting.key());
    }

    private void set(Setting<?> setting, SettingEntry entry, ValidationReport findings) {
        Optional<?> value = setting.type().parse(entry.value());
        if (value.isPresent()) {
            byKey.put(setting.key(), new Given(entry, value.get()));
        } else if (!entry.value().isEmpty() || setting.defaultValue() != null) {
            findings.error(entry.aboutValue() + "; allowed: " + setting.type().allowed());
        }
    }

    /** Returns whether the key is RocketMQ's. */
    private static boolean judgeRocketMqKey(SettingEntry entry, ValidationReport findings) {
        UnsupportedKey unsupported = UnsupportedKey.find(entry.key());
        if (unsupported != null) {
            unsupported.check(entry, findings);

        } else if (RocketMqKeys.isKnown(entry.key())) {
            findings.note(entry.about() + " is a RocketMQ setting with no meaning here, and is ignored");
        } else {
            return false;
        }
        return true;
    }

    /**
     * A misspelt key may have been meant to make the broker safer, so it stops the start. Other programs set variables
     * too, so a variable stops it only if it looks like a misspelt key.
     */
    private static void reportUnknown(SettingEntry entry, ValidationReport findings) {
        Optional<String> nearest = KeySuggester.to(entry.key());
        if (nearest.isEmpty() && entry.isVariable()) {
            findings.warn(entry.about() + " is not a known key, and is ignored");
        } else {
            findings.error(entry.about() + " is not a known key. "
                    + nearest.map(key -> "Did you mean " + key + "?")
                            .orElse("Remove it; docs/settings.md lists the keys."));
        }
    }
}
