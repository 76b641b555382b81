package io.keelmq.broker.internal.settings;

import static io.keelmq.broker.internal.settings.SettingsTable.ANY_HOUR_PERCENT;
import static io.keelmq.broker.internal.settings.SettingsTable.CLEAN_FORCIBLY;
import static io.keelmq.broker.internal.settings.SettingsTable.CLEAN_INTERVAL_MILLIS;
import static io.keelmq.broker.internal.settings.SettingsTable.DELETE_HOURS;
import static io.keelmq.broker.internal.settings.SettingsTable.FLUSH_INTERVAL_MILLIS;
import static io.keelmq.broker.internal.settings.SettingsTable.FLUSH_MODE;
import static io.keelmq.broker.internal.settings.SettingsTable.FORCIBLY_PERCENT;
import static io.keelmq.broker.internal.settings.SettingsTable.FULL_PERCENT;
import static io.keelmq.broker.internal.settings.SettingsTable.INDEX_ENTRIES;
import static io.keelmq.broker.internal.settings.SettingsTable.INDEX_SLOTS;
import static io.keelmq.broker.internal.settings.SettingsTable.LOG_DIRECTORY;
import static io.keelmq.broker.internal.settings.SettingsTable.LOG_FILE_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.MAX_LOG_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.MAX_UNFLUSHED_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.MIN_FREE_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.QUEUE_ENTRY_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.QUEUE_FILE_BYTES;
import static io.keelmq.broker.internal.settings.SettingsTable.RESERVED_HOURS;
import static io.keelmq.broker.internal.settings.SettingsTable.STORE_ROOT;

import io.keelmq.message.internal.Host;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Validates the storage settings and builds the {@link StoreConfig} from them. */
final class StoreSettings {
    private static final int NEVER_PERCENT = 100;
    /** Four bytes for the open IndexFile, four for a full one that is not written yet, and four as headroom. */
    private static final int HEAP_BYTES_PER_SLOT = 12;

    private final SettingValues values;
    private final ProcessEnvironment environment;
    private final ValidationReport report;

    StoreSettings(SettingValues values, ProcessEnvironment environment, ValidationReport report) {
        this.values = values;
        this.environment = environment;
        this.report = report;
    }

    StoreConfig config(Host storeHost) {
        Path root = folder(STORE_ROOT, values.get(STORE_ROOT));
        Path log = folder(LOG_DIRECTORY, values.given(LOG_DIRECTORY).orElse(root.resolve("commitlog")));
        Path rocketMqStore = environment.userHome().resolve("store");
        if (values.given(STORE_ROOT).isEmpty() && Files.isDirectory(rocketMqStore)) {
            report.warn(
                    "storePathRootDir is not set, so the store is " + root + ". RocketMQ's default store exists too; "
                            + "to use it, stop RocketMQ and set storePathRootDir=" + rocketMqStore);
        }
        return new StoreConfig(root, log, storeHost, sizes(), flush(), retention(), diskLimit(), delivery());
    }

    private DeliveryPolicy delivery() {
        return new DeliveryPolicy(
                values.get(SettingsTable.DELAY_LEVELS),
                Duration.ofMillis(values.get(SettingsTable.TRANSACTION_TIMEOUT_MILLIS)),
                Duration.ofMillis(values.get(SettingsTable.CHECK_INTERVAL_MILLIS)),
                values.get(SettingsTable.MAX_CHECKS));
    }

    private Path folder(Setting<Path> setting, Path given) {
        Path folder = environment.installation().resolve(given).normalize();
        String describe = values.describe(setting) + " is " + given;
        if (!given.isAbsolute() && given.getName(0).toString().endsWith(":")) {
            report.warn(describe + ", but this system has no drive letters, so it means " + folder);
        }
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            report.error(describe + ", which is a file; allowed: a folder");
        }
        return folder;
    }

    private FileSizes sizes() {
        checkSlotsFitHeap();
        long queueEntries = (values.get(QUEUE_FILE_BYTES) + QUEUE_ENTRY_BYTES - 1) / QUEUE_ENTRY_BYTES;
        return new FileSizes(
                Math.toIntExact(values.get(LOG_FILE_BYTES)),
                Math.toIntExact(queueEntries),
                values.get(INDEX_SLOTS),
                values.get(INDEX_ENTRIES));
    }

    /** A store keeps its file sizes, so a store created with too many slots would run out of memory at every start. */
    private void checkSlotsFitHeap() {
        long heapBytes = Runtime.getRuntime().maxMemory();
        long most = heapBytes / HEAP_BYTES_PER_SLOT;
        if (values.given(INDEX_SLOTS).orElse(0) > most) {
            report.error(values.describe(INDEX_SLOTS) + " is " + values.show(INDEX_SLOTS) + "; allowed: up to " + most
                    + " with a heap of " + (heapBytes >> 20) + "MiB. For more, raise -Xmx in JAVA_OPTS");
        }
    }

    private FlushPolicy flush() {
        return new FlushPolicy(
                values.get(FLUSH_MODE),
                Duration.ofMillis(values.get(FLUSH_INTERVAL_MILLIS)),
                values.get(MAX_UNFLUSHED_BYTES));
    }

    private RetentionPolicy retention() {
        boolean forcibly = values.get(CLEAN_FORCIBLY);
        if (!forcibly && values.given(FORCIBLY_PERCENT).isPresent()) {
            report.note(values.describe(FORCIBLY_PERCENT) + " has no effect unless cleanFileForciblyEnable is true");
        }
        long maxLogBytes = values.given(MAX_LOG_BYTES).orElse(Long.MAX_VALUE);
        if (maxLogBytes < values.get(LOG_FILE_BYTES)) {
            report.error(values.describe(MAX_LOG_BYTES) + " is " + values.show(MAX_LOG_BYTES)
                    + "; allowed: at least mappedFileSizeCommitLog, which is " + values.show(LOG_FILE_BYTES));
        }
        return new RetentionPolicy(
                Duration.ofHours(values.get(RESERVED_HOURS)),
                values.get(DELETE_HOURS),
                RetentionPolicy.DEFAULT.zone(),
                maxLogBytes,
                values.get(ANY_HOUR_PERCENT),
                forcibly ? values.get(FORCIBLY_PERCENT) : NEVER_PERCENT,
                Duration.ofMillis(values.get(CLEAN_INTERVAL_MILLIS)));
    }

    private DiskLimit diskLimit() {
        boolean percentAlone = values.given(FULL_PERCENT).isPresent()
                && values.given(MIN_FREE_BYTES).isEmpty();
        return new DiskLimit(values.get(FULL_PERCENT), percentAlone ? Long.MAX_VALUE : values.get(MIN_FREE_BYTES));
    }
}
