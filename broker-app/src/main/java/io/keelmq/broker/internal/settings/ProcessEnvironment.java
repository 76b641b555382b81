package io.keelmq.broker.internal.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Holds the inputs of the settings other than their file: folders, environment variables and system properties.
 *
 * @param installation the folder against which relative paths are resolved
 */
public record ProcessEnvironment(
        Path installation, Path userHome, Map<String, String> variables, Map<String, String> properties) {
    static final String VARIABLE_PREFIX = "KEELMQ_";
    private static final Set<String> NOT_SETTINGS =
            Set.of("KEELMQ_HOME", "KEELMQ_LOG_DIR", "KEELMQ_ACCESS_KEY", "KEELMQ_SECRET_KEY", "KEELMQ_TLS_CA");

    /** Matches the NAME=value variables that Kubernetes injects for a service whose name starts with "keelmq". */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "\\w*_(SERVICE_HOST|SERVICE_PORT\\w*|PORT_[0-9]+_(TCP|UDP|SCTP)\\w*)=.*|\\w*_PORT=(tcp|udp|sctp)://.*");

    public static ProcessEnvironment ofThisProcess() {
        Map<String, String> properties = new HashMap<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            properties.put(name, System.getProperty(name));
        }
        return new ProcessEnvironment(
                Path.of(System.getProperty("keelmq.home", "")).toAbsolutePath(),
                Path.of(System.getProperty("user.home")),
                System.getenv(),
                properties);
    }

    /**
     * The entries that override the file. An empty variable counts as unset, because templates render a missing value
     * so.
     */
    List<SettingEntry> overrides() {
        List<SettingEntry> entries = new ArrayList<>();
        for (Map.Entry<String, String> variable : new TreeMap<>(variables).entrySet()) {
            String name = variable.getKey();
            if (name.startsWith(VARIABLE_PREFIX)
                    && !NOT_SETTINGS.contains(name)
                    && !SERVICE_LINK.matcher(name + "=" + variable.getValue()).matches()
                    && !variable.getValue().isBlank()) {
                String key = name.substring(VARIABLE_PREFIX.length());
                Setting<?> setting = SettingsTable.find(key);
                entries.add(new SettingEntry(
                        setting == null ? key : setting.key(),
                        variable.getValue().strip(),
                        name));
            }
        }
        // RocketMQ turns TLS on with JVM options, which users carry over when they migrate.
        for (Map.Entry<String, String> property : properties.entrySet()) {
            if (property.getKey().startsWith("tls.") && SettingsTable.find(property.getKey()) != null) {
                entries.add(new SettingEntry(property.getKey(), property.getValue(), "JVM option"));
            }
        }
        return entries;
    }
}
