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

/** Holds the parsed value of each setting: the last one assigned, or the default. */
final class SettingValues {
    private static final int MAX_UNKNOWN_KEYS = 100;

    private record Given(SettingEntry entry, Object value) {}

    private final Map<String, Given> byKey = new HashMap<>();

    private SettingValues() {}

    /** Validates every entry that a later one does not replace, so that one run reports all errors. */
    static SettingValues of(List<SettingEntry> entries, ValidationReport report) {
        Map<String, SettingEntry> last = new LinkedHashMap<>();
        for (SettingEntry entry : entries) {
            last.put(SettingEntry.normalizeKey(entry.key()), entry);
        }
        SettingValues values = new SettingValues();
        List<SettingEntry> unknown = new ArrayList<>();
        for (SettingEntry entry : last.values()) {
            Setting<?> setting = SettingsTable.find(entry.key());
            if (setting != null) {
                values.set(setting, entry, report);
            } else if (!checkRocketMqKey(entry, report)) {
                unknown.add(entry);
            }
        }
        for (SettingEntry entry : entries) {
            Given winner = values.givenFor(entry.key());
            if (winner != null && !winner.entry().value().equals(entry.value())) {
                report.note(
                        entry.describeWithValue() + ", but " + winner.entry().origin() + " overrides it");
            }
        }
        if (unknown.size() > MAX_UNKNOWN_KEYS) {
            report.error(unknown.get(0).describe() + " is the first of " + unknown.size()
                    + " unknown keys; is this a settings file?");
        } else {
            unknown.forEach(entry -> reportUnknown(entry, report));
        }
        return values;
    }

    /** The assigned value or the default. The setting must have a default. */
    <T> T get(Setting<T> setting) {
        return given(setting).orElse(requireNonNull(setting.defaultValue()));
    }

    @SuppressWarnings("unchecked") // set() stores what the setting's own type has parsed
    <T> Optional<T> given(Setting<T> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? Optional.empty() : Optional.of((T) given.value());
    }

    /** The value as it was written; empty if the setting was not assigned. */
    String text(Setting<?> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? "" : given.entry().value();
    }

    /** The setting's origin and key, as the start of a message. */
    String describe(Setting<?> setting) {
        Given given = byKey.get(setting.key());
        return given == null ? setting.key() + " (by default)" : given.entry().describe();
    }

    /** Empty if the setting is unset and has no default. */
    <T> String show(Setting<T> setting) {
        Optional<T> value = given(setting);
        return value.isPresent() ? setting.type().show(value.get()) : setting.showDefault();
    }

    /** The formatted value of each key that was assigned. */
    Map<String, String> givenValues() {
        return SettingsTable.all().stream()
                .filter(setting -> byKey.containsKey(setting.key()))
                .collect(Collectors.toMap(Setting::key, this::show));
    }

    /** The origin of each key that was assigned. */
    Map<String, String> origins() {
        return byKey.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, one -> one.getValue().entry().origin()));
    }

    private @Nullable Given givenFor(String key) {
        Setting<?> setting = SettingsTable.find(key);
        return setting == null ? null : byKey.get(setting.key());
    }

    private void set(Setting<?> setting, SettingEntry entry, ValidationReport report) {
        Optional<?> value = setting.type().parse(entry.value());
        if (value.isPresent()) {
            byKey.put(setting.key(), new Given(entry, value.get()));
        } else if (!entry.value().isEmpty() || setting.defaultValue() != null) {
            report.error(
                    entry.describeWithValue() + "; allowed: " + setting.type().allowed());
        }
    }

    /** Reports a RocketMQ key as ignored or unsupported. Returns false if the key is not RocketMQ's. */
    private static boolean checkRocketMqKey(SettingEntry entry, ValidationReport report) {
        UnsupportedKey unsupported = UnsupportedKey.find(entry.key());
        if (unsupported != null) {
            unsupported.check(entry, report);

        } else if (RocketMqKeys.isKnown(entry.key())) {
            report.note(entry.describe() + " is a RocketMQ setting with no meaning here, and is ignored");
        } else {
            return false;
        }
        return true;
    }

    /**
     * An unknown key stops the start, because it may be a misspelt safety setting. Other programs set environment
     * variables too, so a variable stops the start only if it resembles a known key.
     */
    private static void reportUnknown(SettingEntry entry, ValidationReport report) {
        Optional<String> nearest = KeySuggester.to(entry.key());
        if (nearest.isEmpty() && entry.isVariable()) {
            report.warn(entry.describe() + " is not a known key, and is ignored");
        } else {
            report.error(entry.describe() + " is not a known key. "
                    + nearest.map(key -> "Did you mean " + key + "?")
                            .orElse("Remove it; docs/settings.md lists the keys."));
        }
    }
}
