package io.keelmq.broker.internal.settings;

import org.jspecify.annotations.Nullable;

/**
 * Declares one key of {@code broker.conf}: its type, default and description.
 *
 * @param defaultValue null if the default is computed or absent, which {@code doc} then explains
 * @param doc Markdown for the reference page
 */
record Setting<T>(
        String section,
        String key,
        ValueType<T> type,
        @Nullable T defaultValue,
        String doc) {

    String showDefault() {
        return defaultValue == null ? "" : type.show(defaultValue);
    }
}
