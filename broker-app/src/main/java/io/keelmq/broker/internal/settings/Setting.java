package io.keelmq.broker.internal.settings;

import org.jspecify.annotations.Nullable;

/**
 * One key of {@code broker.conf}.
 *
 * @param fallback the default; null if that follows from other things, as {@code doc} then says
 * @param doc Markdown for the reference page
 */
record Setting<T>(
        String section,
        String key,
        ValueType<T> type,
        @Nullable T fallback,
        String doc) {

    String showDefault() {
        return fallback == null ? "" : type.show(fallback);
    }
}
