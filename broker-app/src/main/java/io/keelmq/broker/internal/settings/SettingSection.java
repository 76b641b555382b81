package io.keelmq.broker.internal.settings;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the settings that appear under one heading of {@code docs/settings.md}. */
record SettingSection(String heading, List<Setting<?>> settings) {
    static final ValueType<Boolean> FLAG = new ValueType.Choice<>(List.of(true, false));

    SettingSection(String heading) {
        this(heading, new ArrayList<>());
    }

    <T> Setting<T> add(String key, ValueType<T> type, @Nullable T fallback, String doc) {
        Setting<T> setting = new Setting<>(heading, key, type, fallback, doc);
        settings.add(setting);
        return setting;
    }
}
