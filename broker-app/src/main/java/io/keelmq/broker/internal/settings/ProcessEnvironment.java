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
 * What the settings depend on besides their file.
 *
 * @param installation where relative paths start
 * @param variables the environment
 * @param properties the JVM's system properties
 */
public record ProcessEnvironment(
        Path installation, Path userHome, Map<String, String> variables, Map<String, String> properties) {
    static final String VARIABLE_PREFIX = "KEELMQ_";
    private static final Set<String> FOR_THE_SCRIPTS =
            Set.of("KEELMQ_HOME", "KEELMQ_LOG_DIR", "KEELMQ_ACCESS_KEY", "KEELMQ_SECRET_KEY", "KEELMQ_TLS_CA");

    /** What Kubernetes sets in every pod for a service whose name starts with "keelmq", as NAME=value. */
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

    /** What overrides the file. An empty variable counts as unset, as that is what templates make of a missing one. */
    List<SettingEntry> overrides() {
        List<SettingEntry> entries = new ArrayList<>();
        for (Map.Entry<String, String> variable : new TreeMap<>(variables).entrySet()) {
            String name = variable.getKey();
            if (name.startsWith(VARIABLE_PREFIX)
                    && !FOR_THE_SCRIPTS.contains(name)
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
        // RocketMQ's TLS is switched on by JVM options, which people bring along too.
        for (Map.Entry<String, String> property : properties.entrySet()) {
            if (property.getKey().startsWith("tls.") && SettingsTable.find(property.getKey()) != null) {
                entries.add(new SettingEntry(property.getKey(), property.getValue(), "JVM option"));
            }
        }
        return entries;
    }
}
