package io.keelmq.broker.internal.settings;

import org.jspecify.annotations.Nullable;

/**
 * One key of {@code broker.conf}.
 *
 * @param defaultValue the default; null if that follows from other things, as {@code doc} then says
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
