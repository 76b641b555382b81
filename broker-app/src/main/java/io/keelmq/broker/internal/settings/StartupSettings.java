package io.keelmq.broker.internal.settings;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Holds the settings that the broker started with, as text to show to operators.
 *
 * @param values every key's value in file syntax; empty if the key is unset
 * @param origins the file and line, or the variable, of each key that was set
 * @param currentFileValues reads the file again, and returns the value of each key that is set
 */
public record StartupSettings(
        Map<String, String> values, Map<String, String> origins, Supplier<Map<String, String>> currentFileValues) {
    public static final StartupSettings NONE = new StartupSettings(Map.of(), Map.of(), Map::of);

    /** Replaces the configured ports by the ports that were actually bound. */
    public StartupSettings withPorts(int broker, int nameService, int http) {
        Map<String, String> bound = new LinkedHashMap<>(values);
        bound.put(SettingsTable.LISTEN_PORT.key(), Integer.toString(broker));
        bound.put(SettingsTable.NAME_SERVICE_PORT.key(), Integer.toString(nameService));
        bound.put(SettingsTable.HTTP_PORT.key(), Integer.toString(http));
        return new StartupSettings(bound, origins, currentFileValues);
    }

    /** The value that the file or a variable gave the key at the start; empty if neither did. */
    String given(String key) {
        return origins.containsKey(key) ? values.getOrDefault(key, "") : "";
    }
}
