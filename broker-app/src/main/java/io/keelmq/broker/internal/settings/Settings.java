package io.keelmq.broker.internal.settings;

import static io.keelmq.broker.internal.settings.SettingsTable.AUTO_CREATE_GROUPS;
import static io.keelmq.broker.internal.settings.SettingsTable.AUTO_CREATE_TOPICS;
import static io.keelmq.broker.internal.settings.SettingsTable.BROKER_NAME;
import static io.keelmq.broker.internal.settings.SettingsTable.CLUSTER_NAME;
import static io.keelmq.broker.internal.settings.SettingsTable.DEFAULT_TOPIC_QUEUES;
import static io.keelmq.broker.internal.settings.SettingsTable.EVENT_LOOPS;
import static io.keelmq.broker.internal.settings.SettingsTable.LOG_DIRECTORY;
import static io.keelmq.broker.internal.settings.SettingsTable.LOG_LEVEL;
import static io.keelmq.broker.internal.settings.SettingsTable.MAX_MESSAGE_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.MIN_FREE_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.PERMISSION;
import static io.keelmq.broker.internal.settings.SettingsTable.STORE_ADDRESS;
import static io.keelmq.broker.internal.settings.SettingsTable.STORE_ROOT;
import static io.keelmq.broker.internal.settings.SettingsTable.SYNC_FLUSH_TIMEOUT_MILLIS;
import static io.keelmq.broker.internal.settings.SettingsTable.TRACE_TOPIC;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.remoting.internal.connection.FrameLimits;
import io.keelmq.store.internal.config.StoreConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.event.Level;

/** Loads and validates the broker's settings from the file and the environment, and builds the {@link BrokerConfig}. */
public final class Settings {
    private static final int MAX_DEFAULT_EVENT_LOOPS = 8;

    private final SettingValues values;
    private final BrokerConfig brokerConfig;

    private final Function<ValidationReport, List<SettingEntry>> source;

    private Settings(
            SettingValues values, BrokerConfig brokerConfig, Function<ValidationReport, List<SettingEntry>> source) {
        this.values = values;
        this.brokerConfig = brokerConfig;
        this.source = source;
    }

    /** Returns empty if an error was added to the report. Writes nothing to disk. */
    public static Optional<Settings> read(Path file, ProcessEnvironment environment, ValidationReport report) {
        return of(
                found -> Stream.concat(ConfFile.read(file, found).stream(), environment.overrides().stream())
                        .toList(),
                environment,
                report);
    }

    static Optional<Settings> of(
            Function<ValidationReport, List<SettingEntry>> source,
            ProcessEnvironment environment,
            ValidationReport report) {
        SettingValues values = SettingValues.of(source.apply(report), report);
        if (!report.errors().isEmpty()) {
            return Optional.empty(); // cross-checks would only see the defaults of the invalid settings
        }
        BrokerConfig config = combine(values, environment, report);
        return report.errors().isEmpty() ? Optional.of(new Settings(values, config, source)) : Optional.empty();
    }

    public BrokerConfig brokerConfig() {
        return brokerConfig;
    }

    public Level logLevel() {
        return values.get(LOG_LEVEL);
    }

    /** One line in file syntax for each setting. */
    public List<String> effectiveLines() {
        return startupSettings().values().entrySet().stream()
                .map(one -> one.getValue().isEmpty()
                        ? "# " + one.getKey() + " is not set"
                        : one.getKey() + "=" + one.getValue())
                .toList();
    }

    /** The effective value of each setting, including computed defaults. */
    public StartupSettings startupSettings() {
        boolean percentAlone = brokerConfig.store().diskLimit().freeBytes() == Long.MAX_VALUE;
        Map<String, String> derived = new HashMap<>(Map.of(
                STORE_ROOT.key(), brokerConfig.store().root().toString(),
                LOG_DIRECTORY.key(), brokerConfig.store().logDirectory().toString(),
                STORE_ADDRESS.key(), brokerConfig.listeners().storeAddress().getHostAddress(),
                EVENT_LOOPS.key(), String.valueOf(brokerConfig.eventLoops()),
                MIN_FREE_BYTES.key(), percentAlone ? "" : values.show(MIN_FREE_BYTES)));
        derived.putAll(SecuritySettings.derived(brokerConfig.security()));
        derived.putAll(LimitSettings.derived(brokerConfig.limits()));
        Map<String, String> startupSettings = new LinkedHashMap<>();
        for (Setting<?> setting : SettingsTable.all()) {
            startupSettings.put(setting.key(), derived.getOrDefault(setting.key(), values.show(setting)));
        }
        return new StartupSettings(startupSettings, values.origins(), this::currentFileValues);
    }

    /** Reads the file again. A file that has become unreadable or invalid counts as unchanged. */
    private Map<String, String> currentFileValues() {
        ValidationReport report = new ValidationReport();
        SettingValues now = SettingValues.of(source.apply(report), report);
        return (report.errors().isEmpty() ? now : values).givenValues();
    }

    private static BrokerConfig combine(SettingValues values, ProcessEnvironment environment, ValidationReport report) {

        if (values.get(MAX_MESSAGE_BYTES) > FrameLimits.DEFAULT.maxFrameBytes()) {
            report.warn(values.describe(MAX_MESSAGE_BYTES) + " is " + values.show(MAX_MESSAGE_BYTES)
                    + ", but a message must also fit the protocol's frame of "
                    + (FrameLimits.DEFAULT.maxFrameBytes() >> 20)
                    + "MiB");
        }
        Listeners listeners = NetworkSettings.listeners(values, report);
        StoreConfig store = new StoreSettings(values, environment, report).config(listeners.storeHost());
        SecurityConfig security =
                new SecuritySettings(values, environment.installation(), report).config(listeners, store.root());
        int cpus = Runtime.getRuntime().availableProcessors();
        return new BrokerConfig(
                store,
                values.get(CLUSTER_NAME),
                values.get(BROKER_NAME),
                listeners,
                security,
                LimitSettings.of(values, security.certificate() != null),
                new NameServerSettings(values, environment.installation(), report).nameServers(listeners, security),
                new ReplicationSettings(values, environment.installation(), report).replicaSet(listeners, security),
                values.get(AUTO_CREATE_TOPICS),
                values.get(AUTO_CREATE_GROUPS),
                values.get(DEFAULT_TOPIC_QUEUES),
                Math.toIntExact(values.get(MAX_MESSAGE_BYTES)),
                values.get(PERMISSION),
                new DeliverySwitches(
                        values.get(SettingsTable.TIMERS),
                        Duration.ofSeconds(values.get(SettingsTable.MAX_DELAY_SECONDS)),
                        values.get(SettingsTable.RECALL),
                        !values.get(SettingsTable.REJECT_TRANSACTIONS),
                        values.get(SettingsTable.SQL_FILTERS),
                        values.get(TRACE_TOPIC),
                        values.get(SettingsTable.REQUEST_MODE).equals("POP")),
                Duration.ofMillis(values.get(SYNC_FLUSH_TIMEOUT_MILLIS)),
                values.given(EVENT_LOOPS).orElse(Math.min(cpus, MAX_DEFAULT_EVENT_LOOPS)));
    }
}
