package io.keelmq.broker.internal.settings;

import java.util.Locale;

/**
 * One assignment, as it was written.
 *
 * @param origin file and line, or the variable's name
 */
record SettingEntry(String key, String value, String origin) {
    boolean isVariable() {
        return origin.startsWith(ProcessEnvironment.VARIABLE_PREFIX)
                && fold(origin).endsWith(fold(key));
    }

    /** Makes {@code flushDiskType} and {@code FLUSH_DISK_TYPE} the same key. */
    static String fold(String key) {
        return key.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").replace(".", "");
    }

    /** The start of a message about this entry. The value is left out, as it may be a secret. */
    String about() {
        return origin + ": " + shorten(key);
    }

    String aboutValue() {
        return about() + " is \"" + shorten(value) + "\"";
    }

    private static String shorten(String text) {
        return text.length() <= 200 ? text : text.substring(0, 200) + "...";
    }
}
