package io.keelmq.broker.internal.settings;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The settings that a broker started with, as text for operators.
 *
 * @param values of every key, as in a file; empty if it is unset
 * @param origins for each key that was given, its file and line or its variable
 * @param currentFileValues reads the file again, and returns the value of each key that is given
 */
public record StartupSettings(
        Map<String, String> values, Map<String, String> origins, Supplier<Map<String, String>> currentFileValues) {
    public static final StartupSettings NONE = new StartupSettings(Map.of(), Map.of(), Map::of);

    /** With the ports as they are bound. */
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
