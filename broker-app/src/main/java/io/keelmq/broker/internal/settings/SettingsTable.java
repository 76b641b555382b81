package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.ExtraListener;
import io.keelmq.broker.internal.settings.ValueType.Address;
import io.keelmq.broker.internal.settings.ValueType.Choice;
import io.keelmq.broker.internal.settings.ValueType.Folder;
import io.keelmq.broker.internal.settings.ValueType.Hours;
import io.keelmq.broker.internal.settings.ValueType.Name;
import io.keelmq.broker.internal.settings.ValueType.Size;
import io.keelmq.broker.internal.settings.ValueType.WholeNumber;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Declares the general settings and indexes all settings by key. Parsing, validation and the tables of {@code
 * docs/settings.md} are all driven by this table.
 */
final class SettingsTable {
    static final int QUEUE_ENTRY_BYTES = 20;

    private static final Map<String, Setting<?>> BY_NORMALIZED_KEY = new LinkedHashMap<>();

    private static final BrokerConfig DEFAULTS = BrokerConfig.defaults(Path.of("data"));

    private static final String NETWORK = "Network";
    private static final String BROKER = "Broker";
    private static final String DELIVERY = "Delivery";
    private static final String FILES = "Files";
    private static final String FLUSHING = "Flushing";
    private static final String RETENTION = "Retention and disk space";

    private static final ValueType<Boolean> FLAG = SettingSection.FLAG;
    private static final WholeNumber PORT = new WholeNumber(1, 65_535);
    private static final WholeNumber PERCENT = new WholeNumber(1, 100);
    private static final WholeNumber MILLIS = new WholeNumber(1, 86_400_000);
    private static final long PEBIBYTE = 1L << 50;

    static final Setting<InetAddress> BIND_ADDRESS = add(
            NETWORK,
            "bindAddress",
            new Address(),
            DEFAULTS.listeners().bindAddress(),
            "The address that the listeners bind. `0.0.0.0` means all interfaces. Any address but loopback needs `aclEnable` or `allowUnauthenticatedAccess`.");
    static final Setting<InetAddress> STORE_ADDRESS = add(
            NETWORK,
            "brokerIP1",
            new Address(),
            null,
            "The address advertised to clients; it is also part of offset ids. Unset, it follows `bindAddress`.");
    static final Setting<Endpoint> ADVERTISED_ADDRESS = add(
            NETWORK,
            "advertisedAddress",
            new EndpointType(),
            null,
            "Advertised instead of `brokerIP1` and `listenPort`, for example behind NAT. A name need not resolve on the broker.");
    static final Setting<List<ExtraListener>> EXTRA_LISTENERS = add(
            NETWORK,
            "extraListeners",
            new ListenerListType(),
            null,
            "More listeners, for other networks. Each serves as name service and broker, and advertises the address after `=`.");
    static final Setting<Integer> NAME_SERVICE_PORT = add(
            NETWORK,
            "namesrvListenPort",
            PORT,
            DEFAULTS.listeners().nameServicePort(),
            "The name service's port, which clients use as their name server.");
    static final Setting<Integer> LISTEN_PORT = add(
            NETWORK,
            "listenPort",
            new WholeNumber(3, PORT.max()),
            DEFAULTS.listeners().brokerPort(),
            "The broker's port. It also listens on this port minus 2, for RocketMQ's VIP channel.");
    static final Setting<Integer> HTTP_PORT = add(
            NETWORK, "httpListenPort", PORT, 8090, "The port of the console, metrics, health checks and the JSON API.");
    static final Setting<InetAddress> HTTP_ADDRESS = add(
            NETWORK,
            "httpBindAddress",
            new Address(),
            null,
            "The address that the HTTP port binds. Unset, `bindAddress`.");
    static final Setting<Set<String>> HTTP_HOSTS = add(
            NETWORK,
            "httpAllowedHosts",
            new HostNamesType(),
            null,
            "Host names that the HTTP port accepts, besides IP addresses, `localhost` and the advertised host.");
    static final Setting<Integer> EVENT_LOOPS = add(
            NETWORK,
            "eventLoopThreads",
            new WholeNumber(1, 256),
            null,
            "Threads that serve connections. Unset, one per CPU, up to 8.");

    static final Setting<String> CLUSTER_NAME = add(
            BROKER,
            "brokerClusterName",
            new Name(),
            DEFAULTS.clusterName(),
            "The cluster's name in routes and admin tools.");
    static final Setting<String> BROKER_NAME = add(
            BROKER,
            "brokerName",
            new Name(),
            DEFAULTS.brokerName(),
            "The broker's name. Clients identify queues by it, so keep it once it is in use.");
    static final Setting<Integer> PERMISSION = add(
            BROKER,
            "brokerPermission",
            new WholeNumber(0, 7),
            DEFAULTS.brokerPermission(),
            "4 allows consuming, 2 sending, and 6 both.");
    static final Setting<Boolean> AUTO_CREATE_TOPICS = add(
            BROKER,
            "autoCreateTopicEnable",
            FLAG,
            DEFAULTS.autoCreateTopics(),
            "The first send to a topic creates it.");
    static final Setting<Boolean> AUTO_CREATE_GROUPS = add(
            BROKER,
            "autoCreateSubscriptionGroup",
            FLAG,
            DEFAULTS.autoCreateGroups(),
            "The first consumer of a consumer group creates the group.");
    static final Setting<Integer> DEFAULT_TOPIC_QUEUES = add(
            BROKER,
            "defaultTopicQueueNums",
            new WholeNumber(1, 1024),
            DEFAULTS.defaultTopicQueues(),
            "The maximum number of queues of an auto-created topic. The producer asks for a number, usually 4.");
    static final Setting<Long> MAX_MESSAGE_BYTES = add(
            BROKER,
            "maxMessageSize",
            new Size(1, 1L << 30),
            (long) DEFAULTS.maxMessageBytes(),
            "The largest body of a message or batch. With its header it must also fit a frame of 16 MiB.");

    static final Setting<Level> LOG_LEVEL = add(
            BROKER,
            "logLevel",
            new Choice<>(List.of(Level.ERROR, Level.WARN, Level.INFO, Level.DEBUG)),
            Level.INFO,
            "The lowest level that the broker logs.");

    static final Setting<Path> STORE_ROOT =
            add(FILES, "storePathRootDir", new Folder(false), DEFAULTS.store().root(), "The store's folder.");
    static final Setting<Path> LOG_DIRECTORY = add(
            FILES,
            "storePathCommitLog",
            new Folder(true),
            null,
            "The CommitLog's folder. Unset, `commitlog` in the store.");
    static final Setting<Long> LOG_FILE_BYTES = add(
            FILES,
            "mappedFileSizeCommitLog",
            new Size(FileSizes.MIN_LOG_FILE_BYTES, Integer.MAX_VALUE),
            (long) FileSizes.DEFAULT.logFileBytes(),
            "The size of a CommitLog file. A message or batch must fit into one. An existing store keeps all its file sizes.");
    static final Setting<Long> QUEUE_FILE_BYTES = add(
            FILES,
            "mappedFileSizeConsumeQueue",
            new Size(QUEUE_ENTRY_BYTES, 1L << 30),
            (long) FileSizes.DEFAULT.queueFileEntries() * QUEUE_ENTRY_BYTES,
            "The size of a ConsumeQueue file, rounded up to whole entries of 20 bytes.");
    // The two upper limits together keep an IndexFile below the 2 GiB that one mapping can hold.
    static final Setting<Integer> INDEX_SLOTS = add(
            FILES,
            "maxHashSlotNum",
            new WholeNumber(1, 100_000_000),
            FileSizes.DEFAULT.indexSlots(),
            "Hash slots in one IndexFile. The heap must have 12 bytes for each.");
    static final Setting<Integer> INDEX_ENTRIES = add(
            FILES,
            "maxIndexNum",
            new WholeNumber(2, 87_000_000),
            FileSizes.DEFAULT.indexEntries(),
            "Entries in one IndexFile.");

    static final Setting<FlushMode> FLUSH_MODE = add(
            FLUSHING,
            "flushDiskType",
            new Choice<>(List.of(FlushMode.values())),
            FlushPolicy.DEFAULT.mode(),
            "`SYNC_FLUSH` acknowledges a send once it is flushed to disk, `ASYNC_FLUSH` once it is in the page cache.");
    static final Setting<Integer> FLUSH_INTERVAL_MILLIS = add(
            FLUSHING,
            "flushIntervalCommitLog",
            MILLIS,
            (int) FlushPolicy.DEFAULT.interval().toMillis(),
            "The longest time in milliseconds between a write and the start of its flush.");
    static final Setting<Long> MAX_UNFLUSHED_BYTES = add(
            FLUSHING,
            "maxUnflushedBytes",
            new Size(4096, PEBIBYTE),
            FlushPolicy.DEFAULT.maxUnflushedBytes(),
            "A send is not acknowledged while more than this many bytes before it are unflushed.");
    static final Setting<Integer> SYNC_FLUSH_TIMEOUT_MILLIS = add(
            FLUSHING,
            "syncFlushTimeout",
            MILLIS,
            (int) DEFAULTS.syncFlushTimeout().toMillis(),
            "Milliseconds that a send waits for its flush before the broker responds with `FLUSH_DISK_TIMEOUT`.");

    static final Setting<Integer> RESERVED_HOURS = add(
            RETENTION,
            "fileReservedTime",
            new WholeNumber(0, Integer.MAX_VALUE),
            (int) RetentionPolicy.DEFAULT.maxAge().toHours(),
            "Hours after its last change at which a CommitLog file expires, consumed or not.");
    static final Setting<Set<Integer>> DELETE_HOURS = add(
            RETENTION,
            "deleteWhen",
            new Hours(),
            RetentionPolicy.DEFAULT.deleteHours(),
            "The hours of the day, in local time, at which expired files are deleted.");
    static final Setting<Integer> ANY_HOUR_PERCENT = add(
            RETENTION,
            "diskMaxUsedSpaceRatio",
            PERCENT,
            RetentionPolicy.DEFAULT.anyHourAbovePercent(),
            "Above this disk usage in percent, expired files are deleted at any hour.");
    static final Setting<Long> MAX_LOG_BYTES = add(
            RETENTION,
            "maxLogBytes",
            new Size(4096, PEBIBYTE),
            null,
            "While the CommitLog is larger, its oldest files are deleted, expired or not. Unset, there is no limit.");
    static final Setting<Boolean> CLEAN_FORCIBLY = add(
            RETENTION,
            "cleanFileForciblyEnable",
            FLAG,
            false,
            "Allows deleting unexpired files when the disk fills up. RocketMQ's default is `true`.");
    static final Setting<Integer> FORCIBLY_PERCENT = add(
            RETENTION,
            "diskSpaceCleanForciblyRatio",
            PERCENT,
            85,
            "The disk usage in percent above which `cleanFileForciblyEnable` acts.");
    static final Setting<Integer> CLEAN_INTERVAL_MILLIS = add(
            RETENTION,
            "cleanResourceInterval",
            MILLIS,
            (int) RetentionPolicy.DEFAULT.checkInterval().toMillis(),
            "Milliseconds between retention checks.");
    static final Setting<Integer> FULL_PERCENT = add(
            RETENTION,
            "diskSpaceWarningLevelRatio",
            PERCENT,
            DiskLimit.DEFAULT.usedPercent(),
            "Sends are refused when disk usage in percent is higher and less than `diskMinFreeBytes` is free. "
                    + "Set without that key, it decides alone, as in RocketMQ.");
    static final Setting<Long> MIN_FREE_BYTES = add(
            RETENTION,
            "diskMinFreeBytes",
            new Size(0, PEBIBYTE),
            DiskLimit.DEFAULT.freeBytes(),
            "With this much free space, the disk does not count as full.");

    static final Setting<List<Duration>> DELAY_LEVELS = add(
            DELIVERY,
            "messageDelayLevel",
            new DelayLevelsType(),
            DeliveryPolicy.DEFAULT.delayLevels(),
            "The delay of each level, for delayed messages and retries. A change does not affect pending messages.");
    static final Setting<Boolean> TIMERS = add(
            DELIVERY,
            "timerWheelEnable",
            FLAG,
            DeliverySwitches.DEFAULT.timers(),
            "Accepts messages with an arbitrary delivery time. Delay levels work without it.");
    static final Setting<Integer> MAX_DELAY_SECONDS = add(
            DELIVERY,
            "timerMaxDelaySec",
            new WholeNumber(1, Integer.MAX_VALUE),
            (int) DeliverySwitches.DEFAULT.maxDelay().toSeconds(),
            "The longest delay of such a message, in seconds. RocketMQ's default is three days.");
    static final Setting<Boolean> RECALL = add(
            DELIVERY,
            "recallMessageEnable",
            FLAG,
            DeliverySwitches.DEFAULT.recall(),
            "Lets producers recall such messages before delivery.");
    static final Setting<Boolean> REJECT_TRANSACTIONS = add(
            DELIVERY,
            "rejectTransactionMessage",
            FLAG,
            !DeliverySwitches.DEFAULT.transactions(),
            "Rejects transactional (half) messages.");
    static final Setting<Integer> TRANSACTION_TIMEOUT_MILLIS = add(
            DELIVERY,
            "transactionTimeOut",
            MILLIS,
            (int) DeliveryPolicy.DEFAULT.transactionTimeout().toMillis(),
            "The age in milliseconds at which the broker first checks an undecided half message with its producer.");
    static final Setting<Integer> CHECK_INTERVAL_MILLIS = add(
            DELIVERY,
            "transactionCheckInterval",
            MILLIS,
            (int) DeliveryPolicy.DEFAULT.checkInterval().toMillis(),
            "Milliseconds between such checks.");
    static final Setting<Integer> MAX_CHECKS = add(
            DELIVERY,
            "transactionCheckMax",
            new WholeNumber(0, Integer.MAX_VALUE),
            DeliveryPolicy.DEFAULT.maxChecks(),
            "The number of checks. After the last one, the message waits for an operator.");
    static final Setting<Boolean> SQL_FILTERS = add(
            DELIVERY,
            "enablePropertyFilter",
            FLAG,
            DeliverySwitches.DEFAULT.sqlFilters(),
            "Allows SQL92 subscriptions.");
    static final Setting<Boolean> TRACE_TOPIC = add(
            DELIVERY,
            "traceTopicEnable",
            FLAG,
            DeliverySwitches.DEFAULT.traceTopic(),
            "Creates the topic to which clients send message traces.");
    static final Setting<String> REQUEST_MODE = add(
            DELIVERY,
            "defaultMessageRequestMode",
            new Choice<>(List.of("PULL", "POP")),
            "PULL",
            "The mode of a consumer group that uses broker-side rebalancing and has no mode of its own.");

    static {
        for (SettingSection section : List.of(
                SecuritySettings.SECTION,
                NameServerSettings.SECTION,
                ReplicationSettings.SECTION,
                LimitSettings.SECTION)) {
            section.settings()
                    .forEach(setting -> BY_NORMALIZED_KEY.put(SettingEntry.normalizeKey(setting.key()), setting));
        }
    }

    private SettingsTable() {}

    static Collection<Setting<?>> all() {
        return Collections.unmodifiableCollection(BY_NORMALIZED_KEY.values());
    }

    static @Nullable Setting<?> find(String key) {
        return BY_NORMALIZED_KEY.get(SettingEntry.normalizeKey(key));
    }

    private static <T> Setting<T> add(String section, String key, ValueType<T> type, @Nullable T fallback, String doc) {
        Setting<T> setting = new Setting<>(section, key, type, fallback, doc);
        BY_NORMALIZED_KEY.put(SettingEntry.normalizeKey(key), setting);
        return setting;
    }
}
