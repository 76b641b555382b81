package io.keelmq.broker.internal.settings;

import java.util.Locale;

/**
 * Holds one {@code key=value} assignment as it was written in the file or the environment.
 *
 * @param origin the file and line, or the variable's name
 */
record SettingEntry(String key, String value, String origin) {
    boolean isVariable() {
        return origin.startsWith(ProcessEnvironment.VARIABLE_PREFIX)
                && normalizeKey(origin).endsWith(normalizeKey(key));
    }

    /** Normalizes a key, so that {@code flushDiskType} and {@code FLUSH_DISK_TYPE} are equal. */
    static String normalizeKey(String key) {
        return key.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").replace(".", "");
    }

    /** The origin and key, as the start of a message. The value is left out, because it may be a secret. */
    String describe() {
        return origin + ": " + shorten(key);
    }

    String describeWithValue() {
        return describe() + " is \"" + shorten(value) + "\"";
    }

    private static String shorten(String text) {
        return text.length() <= 200 ? text : text.substring(0, 200) + "...";
    }
}
