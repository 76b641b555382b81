package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.store.internal.config.FlushMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the settings of an embedded broker, whose defaults are small files and free ports. */
public record EmbeddedSettings(BrokerConfig config, StartupSettings startupSettings) {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedSettings.class);

    /** Throws an {@link IllegalArgumentException} that lists every invalid setting. */
    public static EmbeddedSettings of(Map<String, String> given, Path folder) {
        List<SettingEntry> entries = new ArrayList<>();
        Map.of(
                        SettingsTable.STORE_ROOT, folder.resolve("store").toString(),
                        SettingsTable.LOG_FILE_BYTES, "16MiB",
                        SettingsTable.QUEUE_FILE_BYTES, "200000",
                        SettingsTable.INDEX_SLOTS, "100000",
                        SettingsTable.INDEX_ENTRIES, "400000",
                        SettingsTable.EVENT_LOOPS, "1",
                        SettingsTable.MIN_FREE_BYTES, "64MiB")
                .forEach((setting, value) -> entries.add(new SettingEntry(setting.key(), value, "the defaults")));
        Set<Setting<?>> named = new HashSet<>();
        given.keySet().forEach(key -> named.add(SettingsTable.find(key.strip())));
        if (!named.contains(SettingsTable.STORE_ROOT)) { // a temporary store need not survive a power cut
            entries.add(new SettingEntry(SettingsTable.FLUSH_MODE.key(), FlushMode.ASYNC_FLUSH.name(), "the defaults"));
        }
        new TreeMap<>(given)
                .forEach((key, value) -> entries.add(new SettingEntry(key.strip(), value.strip(), "the settings")));
        ValidationReport report = new ValidationReport();
        ProcessEnvironment environment =
                new ProcessEnvironment(Path.of("").toAbsolutePath(), folder, Map.of(), Map.of());
        Settings settings = Settings.of(found -> entries, environment, report)
                .orElseThrow(() -> new IllegalArgumentException(String.join("\n", report.errors())));
        BrokerConfig config = settings.brokerConfig();
        report.warnings().forEach(LOG::warn);
        return new EmbeddedSettings(
                config.withPorts(
                        named.contains(SettingsTable.LISTEN_PORT)
                                ? config.listeners().brokerPort()
                                : 0,
                        named.contains(SettingsTable.NAME_SERVICE_PORT)
                                ? config.listeners().nameServicePort()
                                : 0,
                        named.contains(SettingsTable.HTTP_PORT)
                                ? config.listeners().http().port()
                                : 0),
                settings.startupSettings());
    }
}
